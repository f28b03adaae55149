import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Agent, type ClientRequest, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { createDatabase, startPostgres } from '../../test/support/postgres.ts';
import { freePort, tempFolder } from '../../test/support/programs.ts';
import { startNtfy } from '../ntfy.ts';
import { median, percentile, type Row, residentMb } from '../row.ts';

const parkedCount = 10_000;
const warmUps = 2000;
const samples = 3000;
const readers = parkedCount + warmUps + samples;

interface Parked {
  request: ClientRequest;
  /** When the text that it waits for arrived. */
  heard: Promise<number>;
}

function park(url: string, headers: Record<string, string>, wanted: string): Parked {
  const parked = request(url, { headers, agent: false }).on('error', () => {});
  const heard = new Promise<number>((resolve) => {
    parked.on('response', (response) =>
      response.on('data', (chunk) => String(chunk).includes(wanted) && resolve(performance.now())),
    );
  });
  return { request: parked.end(), heard };
}

const agent = new Agent({ keepAlive: true });

function post(url: string, headers: Record<string, string>, body: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers, agent }, (response) => response.resume().on('end', resolve))
      .on('error', reject)
      .end(body);
  });
}

/** Parks 10,000 readers that stay, and then more, which it wakes one at a time. */
async function parkAndWake(pid: number, parkOne: (at: number) => Parked, wakeOne: (at: number) => Promise<unknown>) {
  const parked: Parked[] = [];
  async function parkUpTo(count: number): Promise<void> {
    while (parked.length < count) if (parked.push(parkOne(parked.length)) % 100 === 0) await sleep(40);
    await sleep(3000);
  }
  await sleep(3000);
  const beforeMb = residentMb(pid);
  await parkUpTo(parkedCount);
  const addedMb = residentMb(pid) - beforeMb;
  await parkUpTo(readers);
  const times = [];
  for (let at = parkedCount; at < readers; at++) {
    const start = performance.now();
    const [heardAt] = await Promise.all([parked[at].heard, wakeOne(at)]);
    if (at < parkedCount + warmUps) continue;
    times.push(heardAt - start);
    await sleep(2);
  }
  for (const each of parked) each.request.destroy();
  return { addedMb, p50: median(times), p99: percentile(times, 0.99) };
}

async function measureNtfy() {
  const ntfy = await startNtfy();
  try {
    return await parkAndWake(
      ntfy.pid,
      (at) => park(`${ntfy.url}/topic${at}/json`, {}, '"event":"message"'),
      (at) => post(`${ntfy.url}/topic${at}`, {}, 'Yes'),
    );
  } finally {
    await ntfy.stop();
  }
}

async function measureBareRelay() {
  const [folder, port] = [tempFolder('relay'), await freePort()];
  const relay = fork('bench/bare-relay.ts', [join(folder, 'log'), String(port)], { silent: true });
  try {
    await once(relay.stdout, 'data');
    return await parkAndWake(
      relay.pid,
      (at) => park(`http://127.0.0.1:${port}/${at}`, {}, 'Yes'),
      (at) => post(`http://127.0.0.1:${port}/${at}`, {}, 'Yes'),
    );
  } finally {
    relay.kill();
    rmSync(folder, { recursive: true });
  }
}

async function measureHub(env: Record<string, string>) {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0', ...env } });
  try {
    const phone = await hub.pair();
    const ids: string[] = [];
    while (ids.length < readers) {
      const asks = Array.from({ length: 50 }, (_, at) =>
        hub.ask({ timeoutSeconds: 3600, session: { id: `session-${at}` } }),
      );
      ids.push(...(await Promise.all(asks)).map(({ id }) => id));
    }
    await ok(phone.get('/api/events?q=indexed'));
    return await parkAndWake(
      hub.pid(),
      (at) => park(`${hub.url}/api/events/${ids[at]}/wait?timeout=50`, hub.agent.headers, '"state":"answered"'),
      (at) => post(`${hub.url}/api/events/${ids[at]}/answer`, phone.headers, '{"choice":0}'),
    );
  } finally {
    await hub.stop();
  }
}

export async function measure(): Promise<Row[]> {
  const postgres = await startPostgres();
  try {
    const ntfy = await measureNtfy();
    const relay = await measureBareRelay();
    const hubs = {
      embedded: await measureHub({}),
      PostgreSQL: await measureHub({ NOTIFY_DATABASE_URL: await createDatabase(postgres.url) }),
    };
    const times = ({ p50, p99 }: typeof ntfy): string => `p50 ${p50.toFixed(2)} ms, p99 ${p99.toFixed(2)} ms`;
    return [
      {
        work: 'ntfy with 10,000 subscribers: publish → subscriber · memory added',
        measured: `${times(ntfy)} · ${Math.round(ntfy.addedMb)} MB`,
      },
      {
        work: 'Node with one fsync and no database, 10,000 parked',
        measured: `${times(relay)}, ${(relay.p99 / ntfy.p99).toFixed(1)}× ntfy`,
      },
      ...Object.entries(hubs).flatMap(([name, hub]) => [
        {
          work: `Answer → waiting agent, 10,000 parked, ${name}`,
          measured: `${times(hub)}, ${(hub.p99 / ntfy.p99).toFixed(1)}× ntfy`,
          target: 'p99 ≤ 3×',
          met: hub.p99 <= 3 * ntfy.p99,
        },
        {
          work: `Memory added by 10,000 parked waits, ${name}`,
          measured: `${Math.round(hub.addedMb)} MB, ${(hub.addedMb / ntfy.addedMb).toFixed(2)}× ntfy`,
          target: '≤ 0.5×',
          met: hub.addedMb <= ntfy.addedMb / 2,
        },
      ]),
    ];
  } finally {
    agent.destroy();
    await postgres.stop();
  }
}
