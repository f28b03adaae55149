import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { type EnrolledPhone, startPushService } from '../../test/support/push-service.ts';
import { median, percentile, type Row } from '../row.ts';

type Hub = Awaited<ReturnType<typeof spawnHub>>;

const warmUps = 50;
const rounds = 200;
const burst = { events: 1000, devices: 5, publishers: 32 };
const session = { id: 'bench', project: 'shop', host: 'lab', title: 'Fix the cart' };

async function measureLatency(hub: Hub, phone: EnrolledPhone): Promise<Row> {
  const times: number[] = [];
  for (let round = 0; round < warmUps + rounds; round++) {
    const start = performance.now();
    const [{ at }] = await Promise.all([phone.next(), hub.send({ session })]);
    if (round >= warmUps) times.push(at - start);
    await sleep(25);
  }
  const p95 = percentile(times, 0.95);
  return {
    work: 'From the start of a publish to the push service',
    measured: `${median(times).toFixed(1)} ms median, ${p95.toFixed(1)} ms p95`,
    target: 'at most 25 ms at p95',
    met: p95 <= 25,
  };
}

async function measureDrain(hub: Hub, phones: EnrolledPhone[]): Promise<Row> {
  await sleep(500);
  for (const { received } of phones) received.length = 0;
  const pushes = burst.events * burst.devices;
  const start = performance.now();
  let left = burst.events;
  const publisher = async (): Promise<void> => {
    while (left-- > 0) await hub.send({ session });
  };
  await Promise.all(Array.from({ length: burst.publishers }, publisher));
  while (phones.some(({ received }) => received.length < burst.events)) {
    if (performance.now() - start > 60_000) throw new Error('the queue did not drain within a minute');
    await sleep(10);
  }
  const perSecond = pushes / ((performance.now() - start) / 1000);
  if (phones.some(({ ids }) => new Set(ids()).size !== burst.events)) throw new Error('a push was lost or repeated');
  return {
    work: '1,000 unfolded events to five devices, from the first publish to the last push',
    measured: `${Math.round(perSecond).toLocaleString('en')} pushes a second`,
    target: 'at least 1,000',
    met: perSecond >= 1000,
  };
}

export async function measure(): Promise<Row[]> {
  const service = await startPushService();
  const hub = await spawnHub({ env: { NOTIFY_PUSH_ORIGINS: service.origin, NOTIFY_RATE_LIMIT: '0' } });
  try {
    await ok(hub.admin.patch('/api/settings/policy', { foldAfter: 0 }));
    const first = await service.enrol(hub);
    const latency = await measureLatency(hub, first);
    const phones = [first];
    while (phones.length < burst.devices) phones.push(await service.enrol(hub));
    return [latency, await measureDrain(hub, phones)];
  } finally {
    await hub.stop();
    await service.stop();
  }
}
