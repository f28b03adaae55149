// The least that a durable hub on Node could do: hold each GET, and end it once a POST to its path is fsynced.
import { fsyncSync, openSync, writeSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';

const [file, port] = process.argv.slice(2);
const page = Buffer.alloc(8192, 1);
const log = openSync(file, 'w');
const held = new Map<string | undefined, ServerResponse>();

createServer((request, response) => {
  if (request.method === 'GET') return void held.set(request.url, response);
  request.resume().on('end', () => {
    writeSync(log, page, 0, page.length, 0);
    fsyncSync(log);
    held.get(request.url)?.end('Yes');
    response.end();
  });
}).listen({ host: '127.0.0.1', port: Number(port), backlog: 4096 }, () => console.log('ready'));
