import { formatBytes } from '../../src/contract/limits.ts';
import { median, type Row } from '../row.ts';
import { holdings, inputs } from './inputs.ts';
import { startWorld, type World } from './world.ts';

/** Throws unless it succeeded. If it resolves to a function, that is called once the clock has stopped. */
type Timed = () => Promise<unknown>;

/** `ready` is not timed. It gets a new input each time, if what grows is one. */
export type Feature<Where = World> = [
  name: string,
  grows: keyof typeof inputs | keyof typeof holdings,
  ready: (world: Where, input) => Timed | Promise<Timed>,
];

const factor = 10;
/** Between these, a feature gets as many rounds as fit in the time. */
const rounds = { least: 3, most: 15, forMs: 700 };

async function timeOnce(timed: Timed): Promise<number> {
  const start = performance.now();
  const afterwards = await timed();
  const ms = performance.now() - start;
  if (typeof afterwards === 'function') await afterwards();
  return ms;
}

async function compare<Where>(via: string, [name, grows, ready]: Feature<Where>, worlds: Where[]): Promise<Row> {
  const { usual = holdings[grows], unit, make } = inputs[grows] ?? {};
  const sizes = [usual, factor * usual];
  // The sizes take turns, so that the machine's noise falls on both alike. Inputs go to the fuller hub.
  async function round(): Promise<number[]> {
    const times = [];
    for (const [at, size] of sizes.entries()) {
      // A database's log costs a new segment and a checkpoint every few MB. Nearly every large file meets one and the
      // median small file none, so a round moves as many bytes at either size.
      const calls = grows === 'file' ? sizes[1] / size : 1;
      let ms = 0;
      for (let call = 0; call < calls; call++) ms += await timeOnce(await ready(worlds[make ? 1 : at], make?.(size)));
      times.push(ms / calls);
    }
    return times;
  }
  const endMs = performance.now() + rounds.forMs;
  await round();
  const timed: number[][] = [];
  while (timed.length < rounds.least || (timed.length < rounds.most && performance.now() < endMs))
    timed.push(await round());

  const [usualMs, largeMs] = sizes.map((_, at) => median(timed.map((times) => times[at])));
  const shown = sizes.map((size) => (unit ? formatBytes(size) : size.toLocaleString('en')));
  return {
    work: `${via}: ${name}; ${grows} ${shown.join(' · ')}`,
    measured: `${usualMs.toFixed(1)} · ${largeMs.toFixed(1)} ms (${(largeMs / usualMs).toFixed(1)}×)`,
    target: `≤ ${factor}×`,
    met: largeMs <= factor * usualMs,
  };
}

/** One row for each feature. `equip` adds to a world what the interface needs. */
export async function* measureGrowth<Where = World>(
  via: string,
  features: Feature<Where>[],
  equip: (world: World) => Promise<Where> = async (world) => world as Where,
): AsyncGenerator<Row> {
  const started: World[] = [];
  try {
    const worlds: Where[] = [];
    for (const times of [1, factor]) {
      started.push(await startWorld(times));
      worlds.push(await equip(started.at(-1)));
    }
    for (const feature of features) {
      yield await compare(via, feature, worlds).catch((cause) => {
        throw new Error(`${via}: ${feature[0]} failed`, { cause });
      });
    }
  } finally {
    await Promise.all(started.map((world) => world.stop()));
  }
}
