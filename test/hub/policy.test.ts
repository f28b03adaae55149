import fc from 'fast-check';
import { beforeEach, expect, it } from 'vitest';
import { levels } from '../../src/contract/event-types.ts';
import { ok } from '../support/api.ts';
import { seeded } from '../support/fuzz.ts';
import type { EnrolledPhone } from '../support/push-service.ts';
import { deliveryOf, letPass, startPushingHub } from '../support/receipts.ts';

const { hub, service } = await startPushingHub();
let phone: EnrolledPhone;

beforeEach(async () => {
  phone = await service.enrol(hub);
});

const setPolicy = (patch) => ok(phone.device.patch('/api/settings/policy', patch));
const counts = () => ok(phone.device.get('/api/policy/counts'));
const reaches = (event, receipt, name?) => expect.poll(() => deliveryOf(hub, event, name)).toMatchObject(receipt);
const hourFromNow = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
const quietNow = () => ({ from: hourFromNow(-1), to: hourFromNow(1) });
const longAsk = () => hub.ask({ timeoutSeconds: 86_400 });
const reminderIsSet = (ask) => reaches(ask, { status: 'accepted', dueAt: expect.any(String) });

it('records in a pause, and pushes only the pending decisions when it ends', async () => {
  await setPolicy({ paused: true });
  const [sent, pending, cancelled] = [await hub.send(), await hub.ask(), await hub.ask()];
  expect(pending.verdict.reason).toContain('paused');
  await reaches(sent, { status: 'skipped', reason: 'notifications are paused' });
  await reaches(cancelled, { status: 'held' });
  await ok(hub.agent.post(`/api/events/${cancelled.id}/cancel`));
  await reaches(cancelled, { status: 'skipped', reason: 'it was cancelled first' });
  await setPolicy({ paused: false });
  await phone.pushOf(pending.id);
  expect(phone.ids()).toEqual([pending.id]);
});

it('holds a delayed ask, and skips it as soon as it closes', async () => {
  const [kept, cancelled] = [await hub.ask({ delaySeconds: 100 }), await hub.ask({ delaySeconds: 100 })];
  await reaches(cancelled, { status: 'held', reason: 'its sender delayed it' });
  await ok(hub.agent.post(`/api/events/${cancelled.id}/cancel`));
  await reaches(cancelled, { status: 'skipped' });
  await letPass(hub, 100);
  await phone.pushOf(kept.id);
  expect(phone.ids()).toEqual([kept.id]);
});

it('holds through quiet hours and a restart, says until when, and sums the night up', async () => {
  const quietHours = quietNow();
  await setPolicy({ quietHours });
  const ask = await longAsk();
  expect(ask.verdict).toEqual({ action: 'hold', reason: 'quiet hours', until: expect.stringContaining(quietHours.to) });
  const sends = await Promise.all([1, 2, 3, 4, 5].map((n) => hub.send({ message: `Step ${n}` })));
  for (const event of [ask, ...sends]) await reaches(event, { status: 'held', dueAt: ask.verdict.until });
  await phone.pushOf((await hub.send({ level: 'critical' })).id);
  await hub.restart();
  await letPass(hub, 3600);
  await phone.pushOf(ask.id);
  await phone.next(({ text }) => text.includes('and 4 more'));
  expect(phone.received).toHaveLength(3);
});

it('pushes a decision that arrives in a flood of sends, and judges every one of those', async () => {
  const before = await counts();
  const flood = () => Promise.all(Array.from({ length: 150 }, () => hub.send({ session: { id: 'flood' } })));
  const [, ask] = await Promise.all([flood(), hub.ask({ session: { id: 'flood' } }), flood()]);
  await phone.pushOf(ask.id);
  await expect.poll(async () => (await counts()).held.fold - before.held.fold).toBe(290);
});

it('folds a burst into one summary that its most severe message leads', async () => {
  const session = { id: 'burst' };
  const before = await counts();
  const first = await Promise.all(Array.from({ length: 10 }, () => hub.send({ session })));
  for (const { id } of first) await phone.pushOf(id);
  const worst = await hub.send({ session, level: 'warning', message: 'Disk nearly full' });
  const rest = await Promise.all(Array.from({ length: 79 }, () => hub.send({ session })));
  for (const fields of [{ level: 'critical' }, { final: true }, { session: { id: 'calm' } }]) {
    await phone.pushOf((await hub.send({ session, ...fields })).id);
  }
  await expect.poll(async () => (await counts()).held.fold - before.held.fold).toBe(80);
  await letPass(hub, 70);
  expect((await phone.pushOf(worst.id)).payload.notification.body).toBe('Disk nearly full\n… and 79 more');
  await reaches(rest[0], { status: 'skipped', reason: 'folded into a summary of 80 sends' });
  expect(phone.received).toHaveLength(14);
});

it('lets one automatic alert through for each session and kind a minute, on phone and screen alike', async () => {
  const { cursor } = await ok(phone.device.get('/api/inbox'));
  const alert = (code, id = 'alerts') => hub.send({ automatic: true, code, session: { id } });
  const alerts = [await alert('stall'), await alert('stall'), await alert('error'), await alert('stall', 'other')];
  for (const at of [0, 2, 3]) await phone.pushOf(alerts[at].id);
  await reaches(alerts[1], { status: 'skipped', reason: expect.stringContaining('same alert') });
  const onScreen = async () => {
    const { changes } = await ok(phone.device.get(`/api/changes?after=${cursor}`));
    return alerts.map(({ id }) => changes.find(({ event }) => event?.id === id)?.event.verdict.action);
  };
  await expect.poll(onScreen).toEqual(['send', 'skip', 'send', 'send']);
  await letPass(hub, 60);
  await phone.pushOf((await alert('stall')).id);
});

it('throttles the alerts of a night that no summary may take', async () => {
  await setPolicy({ quietHours: { ...quietNow(), exceptCritical: false } });
  const alert = () => hub.send({ automatic: true, code: 'error', level: 'critical', session: { id: 'night' } });
  const [first, ...rest] = [await alert(), await alert(), await alert()];
  for (const event of [first, ...rest]) await reaches(event, { status: 'held' });
  await letPass(hub, 3600);
  await phone.pushOf(first.id);
  for (const event of rest) await reaches(event, { status: 'skipped', reason: expect.stringContaining('same alert') });
});

it('pushes the latest words of a key that was held, or nothing if they were seen', async () => {
  await setPolicy({ presenceSeconds: 600 });
  await ok(phone.device.post('/api/presence', { active: true }));
  const [unseen, seen] = [await hub.send({ key: 'a', message: '10%' }), await hub.send({ key: 'b' })];
  for (const event of [unseen, seen]) await reaches(event, { status: 'held' });
  await hub.send({ key: 'a', message: '90%' });
  await ok(phone.device.post('/api/inbox/seen', { ids: [(await hub.send({ key: 'b' })).id], level: 'engaged' }));
  await ok(phone.device.post('/api/presence', { active: false }));
  expect((await phone.pushOf(unseen.id)).payload.notification.body).toBe('90%');
  await reaches(seen, { status: 'skipped', reason: 'it was seen first' });
});

it('pushes the outcome of every tapped command, however close together', async () => {
  const outcome = () => hub.send({ automatic: true, code: 'action.failed', session: { id: 'taps' } });
  for (const event of [await outcome(), await outcome()]) await reaches(event, { status: 'accepted' });
});

it('counts what the background gate held, and what it would have held', async () => {
  const session = { id: 'nightly', background: true };
  const before = await counts();
  await reaches(await hub.send({ session }), { status: 'skipped', reason: expect.stringContaining('background') });
  await phone.pushOf((await hub.send({ session, type: 'error' })).id);
  await setPolicy({ backgroundGate: false });
  await phone.pushOf((await hub.send({ session })).id);
  const { held, backgroundWouldHold } = await counts();
  expect([held.background - before.held.background, backgroundWouldHold - before.backgroundWouldHold]).toEqual([1, 1]);
});

it('waits while the owner is looking, and pushes what they did not act on', async () => {
  await ok(phone.device.post('/api/presence', { active: true }));
  const [answered, seen, ignored] = [await hub.ask(), await hub.send(), await hub.ask()];
  expect(ignored.verdict).toMatchObject({ action: 'hold' });
  for (const event of [seen, ignored]) await reaches(event, { status: 'held', reason: 'the app is open and in use' });
  await ok(phone.device.post(`/api/events/${answered.id}/answer`, { choice: 0 }));
  await ok(phone.device.post('/api/inbox/seen', { ids: [seen.id], level: 'engaged' }));
  await letPass(hub, 20);
  await phone.pushOf(ignored.id);
  for (const event of [answered, seen]) await reaches(event, { status: 'skipped' });
});

it('pushes as soon as the page is hidden, and never takes a waiting agent for the owner', async () => {
  await setPolicy({ presenceSeconds: 600 });
  await ok(phone.device.post('/api/presence', { active: true }));
  const ask = await hub.ask();
  await reaches(ask, { status: 'held' });
  await ok(phone.device.post('/api/presence', { active: false }));
  await phone.pushOf(ask.id);
  const waits = Array.from({ length: 10 }, () => hub.agent.get(`/api/events/${ask.id}/wait`));
  expect((await hub.agent.post('/api/presence', { active: true })).status).toBe(403);
  await phone.pushOf((await hub.send()).id);
  await ok(hub.agent.post(`/api/events/${ask.id}/cancel`));
  await Promise.all(waits);
});

it('reminds once after ten minutes, and then also tries the device for unanswered decisions', async () => {
  const tablet = await service.enrol(hub, 'Tablet');
  await ok(hub.admin.patch(`/api/destinations/${tablet.destination.id}`, { takes: 'unanswered' }));
  const ask = await longAsk();
  await phone.pushOf(ask.id);
  await reaches(ask, { status: 'held' }, 'Tablet');
  await reminderIsSet(ask);
  await letPass(hub, 600);
  await Promise.all([phone.pushOf(ask.id), tablet.pushOf(ask.id)]);
  for (const name of ['Phone', 'Tablet']) await reaches(ask, { status: 'accepted', dueAt: undefined }, name);
  expect([phone, tablet].map(({ ids }) => ids().filter((id) => id === ask.id).length)).toEqual([2, 1]);
});

it('snoozes a decision past its deadline, extends one, and refuses both once it has closed', async () => {
  const ask = await hub.ask();
  const post = (how, seconds) => phone.device.post(`/api/events/${ask.id}/${how}`, { seconds });
  await phone.pushOf(ask.id);
  expect(Date.parse((await ok(post('extend', 60))).expiresAt) - Date.parse(ask.expiresAt)).toBe(60_000);
  const { snoozedUntil } = await ok(post('snooze', 1800));
  await reaches(ask, { status: 'accepted', dueAt: snoozedUntil });
  await letPass(hub, 1800);
  await phone.pushOf(ask.id);
  await ok(phone.device.post(`/api/events/${ask.id}/answer`, { choice: 0 }));
  expect([(await post('snooze', 60)).status, (await post('extend', 60)).status]).toEqual([409, 409]);
  expect(phone.received).toHaveLength(2);
});

it.each([
  [{ quietHours: { from: '7pm', to: '07:00' } }, 'quietHours.from'],
  [{ quietHours: { from: '07:00', to: '07:00' } }, 'quietHours'],
  [{ suppress: true }, 'suppress'],
  [{ foldAfter: -1 }, 'foldAfter'],
])('refuses the setting %j', async (patch, path) => {
  expect((await phone.device.patch('/api/settings/policy', patch)).body.error).toMatchObject({ code: 'invalid', path });
});

it('keeps a pending decision in the inbox, and answerable, under any settings', async () => {
  const amount = fc.constantFrom(0, 1, 20);
  const settings = fc.record({
    suppress: fc.oneof(fc.constantFrom('nothing', 'everything'), fc.subarray([...levels])),
    paused: fc.boolean(),
    backgroundGate: fc.boolean(),
    quietHours: fc.option(fc.boolean().map((exceptCritical) => ({ ...quietNow(), exceptCritical }))),
    ...Object.fromEntries(
      ['presenceSeconds', 'remindAfterSeconds', 'reminders', 'foldAfter', 'throttleSeconds'].map((name) => [
        name,
        amount,
      ]),
    ),
  });
  const decision = fc.record({
    level: fc.constantFrom(...levels),
    automatic: fc.boolean(),
    session: fc.boolean().map((background) => ({ id: `any-${background}`, background })),
  });
  const owner = fc.record({ takes: fc.constantFrom('everything', 'nothing'), active: fc.boolean(), seconds: amount });
  const pending = [];
  const property = fc.asyncProperty(settings, decision, owner, async (policy, fields, { takes, active, seconds }) => {
    await setPolicy(policy);
    await ok(phone.device.patch(`/api/destinations/${phone.destination.id}`, { takes }));
    await ok(phone.device.post('/api/presence', { active }));
    const ask = await hub.ask({ ...fields, timeoutSeconds: 3600 });
    pending.push(ask.id);
    await ok(phone.device.post(`/api/events/${ask.id}/snooze`, { seconds }));
    await expect.poll(async () => (await deliveryOf(hub, ask)).status).not.toBe('queued');
    const { needsYou } = await ok(phone.device.get('/api/inbox'));
    expect(needsYou.map(({ id }) => id)).toEqual(expect.arrayContaining(pending));
  });
  await fc.assert(property, seeded(20));
  for (const id of pending) await ok(phone.device.post(`/api/events/${id}/answer`, { choice: 0 }));
});
