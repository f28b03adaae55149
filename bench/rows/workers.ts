import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { createMachine } from '../../test/support/cli.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { startSidecar, startWorker } from '../../test/support/sidecar.ts';
import { inParallel, percentile, type Row, residentMb, timeMs } from '../row.ts';

type Hub = Awaited<ReturnType<typeof spawnHub>>;

const trips = 200;
const backlog = 10_000;

const asInstalled = (): ReturnType<typeof createMachine> => createMachine({ NOTIFY_TIMEOUT: undefined });

async function roundTrips(hub: Hub): Promise<Row[]> {
  const sidecar = await startWorker(hub, asInstalled());
  const phone = await hub.pair();
  const [out, back]: [number[], number[]] = [[], []];
  try {
    await sleep(1000);
    const idleMb = residentMb(Number(sidecar.pid()));
    for (let at = 0; at < trips; at++) {
      const id = `ask_roundtrip${at}`;
      const ask = { id, kind: 'ask', message: `Deploy ${at}?`, options: ['Yes', 'No'], session: { id: `s${at % 10}` } };
      out.push(
        await timeMs(async () => {
          const { receipt } = await ok(sidecar.agent.post('/api/events', ask));
          if (receipt.queued) throw new Error(`${id} did not reach the hub`);
        }),
      );
      const waiting = ok(sidecar.agent.get(`/api/events/${id}/wait`));
      await sleep(5);
      back.push(await timeMs(() => Promise.all([ok(phone.post(`/api/events/${id}/answer`, { choice: 0 })), waiting])));
    }
    const latency = (work: string, times: number[]): Row => {
      const p95 = percentile(times, 0.95);
      return { work, measured: `${p95.toFixed(1)} ms at p95`, target: '≤ 25 ms', met: p95 <= 25 };
    };
    return [
      latency("Worker → hub, until the agent has the hub's reply", out),
      latency('Answer → waiting agent on a worker', back),
      { work: 'Memory of an idle sidecar', measured: `${idleMb.toFixed(0)} MB`, target: '< 80 MB', met: idleMb < 80 },
    ];
  } finally {
    await sidecar.stop();
    await ok(hub.admin.delete('/api/workers/laptop'));
  }
}

function send(at: number): [path: string, body: object] {
  const message = `Step ${at} is done. `.repeat(1 + (at % 20));
  return ['/api/events', { kind: 'send', message, session: { id: `backlog${at % 50}` } }];
}

/** What an agent with hooks leaves: each send follows a report, and every fifth report ends a turn. */
function reportOrSend(at: number): [path: string, body: object] {
  if (at % 2) return send(at >> 1);
  const state = (at >> 1) % 250 < 200 ? 'running' : 'finished';
  return [`/api/sessions/backlog${(at >> 1) % 50}`, { at: Date.now(), state, title: `Task ${at}` }];
}

async function drain(hub: Hub, what: string, request: (at: number) => [path: string, body: object]): Promise<Row> {
  const sidecar = await startSidecar(asInstalled());
  try {
    await inParallel(backlog, (at) => ok(sidecar.agent.post(...request(at))));
    const ms = await timeMs(async () => {
      await ok(hub.admin.post('/api/workers', { name: 'behind', ticket: sidecar.ticket }));
      while ((await sidecar.status()).queued > 0) await sleep(20);
    });
    if ((await sidecar.status()).setAside) throw new Error(`the hub refused some of the ${what}`);
    return {
      work: `A backlog of 10,000 ${what} drains`,
      measured: `${(ms / 1000).toFixed(1)} s`,
      target: '< 10 s',
      met: ms < 10_000,
    };
  } finally {
    await sidecar.stop();
    await ok(hub.admin.delete('/api/workers/behind'));
  }
}

async function withHub<Result>(run: (hub: Hub) => Promise<Result>): Promise<Result> {
  const hub = await spawnHub();
  return run(hub).finally(hub.stop);
}

export async function measure(): Promise<Row[]> {
  const busy = await withHub(async (hub) => [...(await roundTrips(hub)), await drain(hub, 'sends', send)]);
  const mixed = await withHub((hub) => drain(hub, 'alternating session reports and sends', reportOrSend));
  return [...busy, mixed];
}
