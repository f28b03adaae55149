import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { publishRate } from '../publish-load.ts';
import { median, type Row, timeMs } from '../row.ts';

type Hub = Awaited<ReturnType<typeof spawnHub>>;

const pages = {
  'First page': '/api/events',
  'Session page': '/api/events?session=session-7',
  'Home screen with counts': '/api/inbox',
};

const searches = {
  'a word in every event': 'q=step',
  'a word in 1 of 50': 'q=deploy42',
  'two words that rarely meet': 'q=deploy42+cache7',
  'a word in the oldest event alone': 'q=needle',
  'a word in none': 'q=absent',
  'filters that match nothing': 'project=project3&level=critical',
  'a state that nothing has': 'q=step&state=expired',
};

async function timeEach(client, paths: Record<string, string>, runs: number): Promise<Record<string, number>> {
  const medians: Record<string, number> = {};
  for (const [name, path] of Object.entries(paths)) {
    const times = [];
    for (let run = 0; run < runs; run++) times.push(await timeMs(() => ok(client.get(path))));
    medians[name] = median(times);
  }
  return medians;
}

/** Waits until the search index has caught up and upkeep has had its quiet moment. */
async function settle(hub: Hub): Promise<void> {
  // After a million publishes at full speed that takes minutes, longer than `fetch` waits.
  const [response] = await once(get(`${hub.url}/api/events?q=indexed`, { headers: hub.reader.headers }), 'response');
  response.resume();
  await sleep(12_000);
}

/** The longest that a request waits while `work` goes on. */
async function worstPauseMs(hub: Hub, work: Promise<unknown>): Promise<number> {
  let done = false;
  let worst = 0;
  const ended = work.finally(() => {
    done = true;
  });
  while (!done) {
    worst = Math.max(worst, await timeMs(() => hub.send()));
    await sleep(10);
  }
  await ended;
  return worst;
}

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0' } });
  try {
    const phone = await hub.pair();
    const keep = (maxEvents: number) => ok(phone.patch('/api/settings/retention', { maxEvents }));
    await keep(10_000_000);
    await hub.send({ message: 'needle' });
    for (let batch = 0; batch < 200; batch++) {
      await Promise.all(
        Array.from({ length: 50 }, (_, at) =>
          hub.send({ message: 'x '.repeat(110), session: { id: `session-${at + 1}` } }),
        ),
      );
    }
    await settle(hub);
    const small = await timeEach(phone, pages, 101);

    const fill = async (): Promise<void> => {
      for (let stored = 10_000; stored < 1_000_000; ) stored += 5 * (await publishRate(hub, 64, 5));
    };
    const loadPauseMs = await worstPauseMs(hub, fill());
    await settle(hub);
    const large = await timeEach(phone, pages, 101);
    const queries = Object.fromEntries(Object.entries(searches).map(([name, query]) => [name, `/api/events?${query}`]));
    const found = await timeEach(phone, queries, 9);
    const { events } = await ok(phone.get('/api/storage'));

    await keep(events - 100_000);
    const retentionPauseMs = await worstPauseMs(hub, sleep(20_000));
    const ms = (time: number): string => `${time.toFixed(1)} ms`;
    const size = `${events.toLocaleString('en')} events`;
    return [
      ...Object.keys(pages).map((name) => ({
        work: `${name}, embedded: 10,000 · ${size}`,
        measured: `${ms(small[name])} · ${ms(large[name])}`,
        target: '≤ 2×',
        met: large[name] <= 2 * small[name],
      })),
      ...Object.entries(found).map(([name, time]) => ({
        work: `Search in ${size}: ${name}`,
        measured: ms(time),
        target: '≤ 100 ms',
        met: time <= 100,
      })),
      { work: 'Worst pause while filling at full speed (checkpoints, vacuums)', measured: ms(loadPauseMs) },
      { work: `Worst pause while retention cuts ${size} by 100,000`, measured: ms(retentionPauseMs) },
    ];
  } finally {
    await hub.stop();
  }
}
