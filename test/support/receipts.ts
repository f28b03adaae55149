// For tests of delivery on an in-process hub.
import { sql } from 'drizzle-orm';
import { afterAll, afterEach, expect, vi } from 'vitest';
import { defaultPolicy } from '../../src/contract/policy.ts';
import { rowsOf } from '../../src/store/driver.ts';
import { ok } from './api.ts';
import { startTestHub } from './hub.ts';
import { startPushService } from './push-service.ts';

const realNow = Date.now;
let aheadMs = 0;

/** An event's receipt for one destination, or for its first. */
export async function deliveryOf(hub, { id }, name?: string) {
  const { receipt } = await ok(hub.agent.get(`/api/events/${id}`));
  const delivery = receipt.deliveries.find(({ device }) => name === undefined || device === name);
  return { reason: undefined, dueAt: undefined, ...delivery };
}

/** Moves the clock on until the next reset, and has the hub look at it. It waits for pushes under way, whose leases would end. */
export async function letPass(hub, seconds: number) {
  const leases = () => rowsOf(hub.parts().store.db, sql`select 1 from deliveries where leased`);
  await expect.poll(leases).toHaveLength(0);
  aheadMs += seconds * 1000;
  vi.spyOn(Date, 'now').mockImplementation(() => realNow() + aheadMs);
  for (const topic of ['due', 'deadline']) hub.parts().store.signals.emit(topic);
}

/** Removes every device and destination, and puts the default policy and the real clock back. */
export async function resetDelivery(hub) {
  aheadMs = 0;
  vi.restoreAllMocks();
  for (const list of ['/api/devices', '/api/destinations']) {
    for (const { id } of (await ok(hub.admin.get(list))).items) await ok(hub.admin.delete(`${list}/${id}`));
  }
  await ok(hub.admin.patch('/api/settings/policy', { ...defaultPolicy, quietHours: null }));
}

/** A hub and its push service for the rest of the file, reset after each test. */
export async function startPushingHub() {
  const service = await startPushService();
  const hub = await startTestHub({ NOTIFY_PUSH_ORIGINS: service.origin });
  await ok(hub.admin.patch('/api/settings/general', { timeZone: 'UTC' }));
  afterEach(() => resetDelivery(hub));
  afterAll(async () => {
    await hub.stop();
    await service.stop();
  });
  return { hub, service };
}
