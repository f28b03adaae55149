// `npm run soak [CYCLES] [MINUTES]`: kills a loaded hub again and again, then holds one under load and watches its size.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { mintId } from '../src/contract/ids.ts';
import { ok } from '../test/support/api.ts';
import { setup } from '../test/support/embedded-template.ts';
import { spawnHub } from '../test/support/hub-process.ts';
import { createModel, seededRandom } from '../test/support/model.ts';
import { median, residentMb } from './row.ts';

const [cycles = 200, minutes = 30] = process.argv.slice(2).map(Number);
const env = { NOTIFY_RATE_LIMIT: '0' };
const random = seededRandom(2027);
setup();

function send(session: string) {
  return {
    id: mintId('send'),
    kind: 'send',
    message: `step${random(5000)} done `.repeat(1 + random(30)),
    session: { id: session },
  };
}

/** After each kill, whatever was acknowledged must be a repeat when it is sent again. */
async function killUnderLoad(): Promise<void> {
  const hub = await spawnHub({ env });
  let checked = 0;
  try {
    for (let cycle = 0; cycle < cycles; cycle++) {
      const acknowledged = [];
      const load = async (session: string): Promise<void> => {
        for (;;) {
          const body = send(session);
          const reply = await hub.agent.post('/api/events', body).catch(() => undefined);
          if (!reply) return;
          assert.equal(reply.status, 201);
          acknowledged.push(body);
        }
      };
      const loads = Array.from({ length: 8 }, (_, at) => load(`session-${at}`));
      await sleep(50 + random(450));
      await hub.kill();
      await Promise.all(loads);
      await hub.start();
      const repeats = await Promise.all(acknowledged.map((body) => hub.agent.post('/api/events', body)));
      assert.deepEqual(
        repeats.filter(({ status }) => status !== 200),
        [],
        `lost in cycle ${cycle}`,
      );
      checked += repeats.length;
    }
    console.log(`${cycles} kills under load: all ${checked} acknowledged events were there afterwards`);
  } finally {
    await hub.stop();
  }
}

async function runModel(): Promise<void> {
  const hub = await spawnHub({ env });
  try {
    const model = createModel(hub, await hub.pair(), Date.now() % 1_000_000, () => hub.kill().then(hub.start));
    for (let step = 0; step < 10 * cycles; step++) await model.step(100);
    console.log(`${10 * cycles} random steps kept every promise`);
  } finally {
    await hub.stop();
  }
}

async function holdUnderLoad(): Promise<void> {
  const hub = await spawnHub({ env });
  const samples: { memoryMb: number; diskMb: number }[] = [];
  let events = 0;
  try {
    const phone = await hub.pair();
    // Low enough that retention works for most of the run.
    await ok(phone.patch('/api/settings/retention', { maxEvents: 20_000 }));
    const converse = async (): Promise<void> => {
      const { id } = await hub.ask({ session: { id: `session-${random(50)}` } });
      await Promise.all([
        ok(hub.agent.get(`/api/events/${id}/wait`)),
        ok(phone.post(`/api/events/${id}/answer`, { choice: 0 })),
      ]);
      await ok(hub.agent.post(`/api/events/${id}/collected`));
    };
    for (let minute = 1; minute <= minutes; minute++) {
      for (const end = Date.now() + 60_000; Date.now() < end; events += 20) {
        const sends = Array.from({ length: 19 }, () =>
          ok(hub.agent.post('/api/events', send(`session-${random(50)}`))),
        );
        await Promise.all([...sends, converse(), sleep(100)]);
      }
      const diskMb = Number.parseInt(String(execFileSync('du', ['-sk', hub.home])), 10) / 1024;
      samples.push({ memoryMb: residentMb(hub.pid()), diskMb });
      console.log(
        `minute ${minute}: ${events} events, ${Math.round(residentMb(hub.pid()))} MB resident, ${Math.round(diskMb)} MB on disk`,
      );
    }
  } finally {
    await hub.stop();
  }
  const third = Math.floor(minutes / 3);
  for (const [measure, allowed] of [
    ['memoryMb', 1.1],
    ['diskMb', 1.25],
  ] as const) {
    const [middle, last] = [samples.slice(third, -third), samples.slice(-third)].map((part) =>
      median(part.map((sample) => sample[measure])),
    );
    console.log(`${measure}: ${Math.round(middle)} in the middle third, ${Math.round(last)} in the last`);
    assert.ok(last <= middle * allowed, `${measure} keeps growing`);
  }
}

if (cycles) await killUnderLoad().then(runModel);
if (minutes) await holdUnderLoad();
