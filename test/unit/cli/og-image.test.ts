import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findOgImage, internet, type Network } from '../../../cli/send/og-image.ts';

/** Reserved for documentation, and never dialled: the probe below always goes to the local site. */
const publicAddress = '203.0.113.7';

const site = createServer((request, response) => {
  const name = request.headers.host?.split('.')[0];
  if (name === 'silent') return;
  const found = request.url === '/og-image.png' && name !== 'bare';
  if (name === 'moved') response.writeHead(302, { location: '/elsewhere.png' }).end();
  else response.writeHead(found ? 200 : 404, { 'content-type': name === 'app' ? 'text/html' : 'image/png' }).end();
});
let port = 0;

beforeAll(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  port = site.address().port;
});
afterAll(() => {
  site.closeAllConnections();
  site.close();
});

const standIn: Network = {
  resolve: async () => [publicAddress],
  probe: (image, _address, signal) => internet.probe(image, '127.0.0.1', signal),
};

test("attaches a public site's picture, whatever the page's path or credentials", async () => {
  const found = await findOgImage(`http://me:secret@shop.example.com:${port}/orders?page=2`, standIn);
  expect(found).toBe(`http://shop.example.com:${port}/og-image.png`);
});

test.each(['bare', 'moved', 'app', 'silent'])('attaches nothing for the %s site', async (name) => {
  expect(await findOgImage(`http://${name}.example.com:${port}/`, standIn)).toBeUndefined();
});

describe('private and local hosts', () => {
  const always = (addresses: string[]): Network => ({ resolve: async () => addresses, probe: async () => true });

  test.each([
    ...['localhost', 'nas', 'nas.local', 'app.lan.', 'app.localhost', 'git.internal', 'router.home.arpa'],
    ...['127.0.0.1', '0x7f.1', '10.1.2.3', '192.168.1.4', '[::1]', '[fd00::1]', '[::ffff:10.0.0.1]'],
  ])('%s is skipped', async (host) => {
    expect(await findOgImage(`https://${host}/`, always([publicAddress]))).toBeUndefined();
  });

  test.each([[['172.20.0.1']], [['100.100.1.1']], [['169.254.1.1']], [[publicAddress, 'fe80::1']], [[]]])(
    'a name that resolves to %j is skipped',
    async (addresses) => {
      expect(await findOgImage('https://shop.example.com/', always(addresses))).toBeUndefined();
    },
  );

  test.each([publicAddress, '2001:db8::1'])('a name that resolves to %s is not', async (address) => {
    expect(await findOgImage('https://shop.example.com/', always([address]))).toBe(
      'https://shop.example.com/og-image.png',
    );
  });
});
