// `npm run demo`: a throwaway hub, filled through its public API with a day's work. Ctrl+C removes it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '../src/config.ts';
import { adminTokenFile, type LocalHub, localHubFile, type PairingCode } from '../src/contract/access.ts';
import type { HubEvent } from '../src/contract/event.ts';
import { startHub } from '../src/hub.ts';
import { playDay } from './demo-day.ts';

// No request can say when it happened, so the hub runs in this process, on a clock that starts in the morning.
const realNow = Date.now;
let minutesBehind = 480;
Date.now = () => realNow() - minutesBehind * 60_000;

const home = mkdtempSync(join(tmpdir(), 'notify-demo-'));
process.once('exit', () => rmSync(home, { recursive: true, force: true }));
const { url, stop } = await startHub(readConfig(home, { NOTIFY_PORT: '0', NOTIFY_LOG_LEVEL: 'error' }));
let stopping = false;
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    if (!stopping) stop().finally(() => process.exit());
    stopping = true;
  });
}

const { token }: LocalHub = JSON.parse(readFileSync(join(home, localHubFile), 'utf8'));
const asAgent = { authorization: `Bearer ${token}` };
const asAdmin = { authorization: `Bearer ${readFileSync(join(home, adminTokenFile), 'utf8').trim()}` };

async function request(headers: Record<string, string>, path: string, body?: object): Promise<Response> {
  const response = await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response;
}

async function call<Reply>(headers: Record<string, string>, path: string, body?: object): Promise<Reply> {
  return (await request(headers, path, body)).json();
}

function pairingCode(): Promise<PairingCode> {
  return call(asAdmin, '/api/pairing-codes', {});
}

async function waitAsAgent(event: HubEvent): Promise<void> {
  while (event.state === 'pending') event = await call(asAgent, `/api/events/${event.id}/wait`);
  if (event.answer) await call(asAgent, `/api/events/${event.id}/collected`, {});
}

const paired = await request({}, '/api/pair', { code: (await pairingCode()).code, name: 'Phone' });
const asPerson = { cookie: paired.headers.get('set-cookie')?.split(';')[0] ?? '' };

await playDay({
  at(minutesAgo) {
    minutesBehind = minutesAgo;
  },
  agent: (path, body) => call(asAgent, path, body),
  person: (path, body) => call(asPerson, path, body),
  keepWaiting: (event) =>
    waitAsAgent(event).catch((error) => {
      if (!stopping) console.error(error);
    }),
});

console.log(`Open ${(await pairingCode()).url}

To send it more, from another terminal:
  NOTIFY_HOME=${home} node dist/bin/notify.cjs ask "Ship it?" Yes No

Ctrl+C stops the hub and removes its data.`);
