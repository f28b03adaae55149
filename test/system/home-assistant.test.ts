import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { updateDestination } from '../../src/store/queries/destinations.ts';
import { ok } from '../support/api.ts';
import { startHomeAssistant } from '../support/home-assistant.ts';
import { startTestHub } from '../support/hub.ts';
import { freePort } from '../support/programs.ts';
import { type PushService, startPushService } from '../support/push-service.ts';
import { deliveryOf, letPass, resetDelivery } from '../support/receipts.ts';

const [pixel, iphone] = ['notify.mobile_app_pixel', 'notify.mobile_app_iphone'];
let hub: Awaited<ReturnType<typeof startTestHub>>;
let home: Awaited<ReturnType<typeof startHomeAssistant>>;
let service: PushService;

beforeAll(async () => {
  service = await startPushService();
  home = await startHomeAssistant({ [pixel]: 'android', [iphone]: 'ios' }, [
    'media_player.desk',
    'assist_satellite.hall',
  ]);
  hub = await startTestHub({
    NOTIFY_PORT: String(await freePort()),
    NOTIFY_HA_WEBHOOK_URL: home.webhookUrl,
    NOTIFY_PUSH_ORIGINS: service.origin,
  });
  home.paste((await ok(hub.admin.get('/api/home-assistant'))).files);
});
afterEach(async () => {
  home.fail();
  await resetDelivery(hub);
  expect(home.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await hub.stop();
  await Promise.all([home.stop(), service.stop()]);
});

const add = (destination) => ok(hub.admin.post('/api/destinations', destination));
const addPixel = (more = {}) =>
  add({ channel: 'home-assistant', name: 'Pixel', platform: 'android', notifyAction: pixel, ...more });
const addIphone = () => add({ channel: 'home-assistant', name: 'iPhone', platform: 'ios', notifyAction: iphone });
const about =
  ({ id }, phone) =>
  (call) =>
    call.action === phone && call.data.data.tag.includes(id);
const shownOn = async (phone, event) => (await home.next(about(event, phone))).data;
const entities = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&#92;': '\\' };
const asDisplayed = (html: string) => html.replace(/&#?\w+;/g, (entity) => entities[entity]);
const titles = ({ data }) => data.actions.map(({ title }) => title);
const read = ({ id }) => ok(hub.agent.get(`/api/events/${id}`));
const reaches = (event, name, receipt) => expect.poll(() => deliveryOf(hub, event, name)).toMatchObject(receipt);

it('takes the variable alone for one Android phone, whose tap answers and whose notification is then cleared', async () => {
  const ask = await hub.ask({ options: ['Staging', 'Production', 'Cancel'], project: 'shop', host: 'lab' });
  const shown = await shownOn(pixel, ask);
  expect(shown).toMatchObject({
    message: 'shop · lab\nDeploy?',
    data: { priority: 'high', ttl: 0, importance: 'high', clickAction: ask.url },
  });
  await reaches(ask, 'Home Assistant', { status: 'accepted', reason: 'handed over to Home Assistant' });
  await home.emit('received', { tag: shown.data.tag });
  await reaches(ask, 'Home Assistant', { status: 'shown' });

  const tap = async (choice) => home.emit('action', { action: shown.data.actions[choice].action, tag: shown.data.tag });
  const [callback] = await tap(1);
  expect(JSON.stringify(callback)).not.toContain('phone-secret');
  expect(await read(ask)).toMatchObject({ answer: { label: 'Production' }, receipt: { answeredBy: 'Home Assistant' } });
  expect(await shownOn(pixel, ask)).toEqual({ message: 'clear_notification', data: { tag: shown.data.tag } });
  expect(await tap(1)).toMatchObject([{ response: { status: 200 } }]);
  expect(await tap(0)).toMatchObject([{ response: { status: 409 } }, { action: 'persistent_notification.create' }]);
});

describe('a phone', () => {
  it('gets each platform its own shape', async () => {
    await Promise.all([addPixel(), addIphone()]);
    const [url, image] = ['https://example.com/a?b=1&c=2', 'https://example.com/og.png'];
    const sent = await hub.send({ type: 'deploy', url, image, message: 'a < b', cost: 'Claude Code · $1.57' });
    const look = { color: '#7c3aed', notification_icon: 'mdi:rocket-launch', image };
    expect(await shownOn(pixel, sent)).toMatchObject({
      message: 'a &lt; b\nClaude Code · $1.57',
      data: { ...look, channel: 'Deploys', clickAction: url },
    });
    expect(await shownOn(iphone, sent)).toMatchObject({
      message: 'a < b\nClaude Code · $1.57',
      data: { ...look, url, push: { 'interruption-level': 'active' } },
    });

    const urgent = await hub.send({ type: 'deploy', importance: 'max', vibration: '0, 200' });
    expect((await shownOn(pixel, urgent)).data).toMatchObject({
      importance: 'max',
      vibrationPattern: '0, 200',
      channel: 'Deploys (max; 0,200)',
    });
    expect((await shownOn(iphone, urgent)).data.push).toEqual({ 'interruption-level': 'time-sensitive' });
    expect((await shownOn(pixel, await hub.send({ channel: 'Mine' }))).data.channel).toBe('Mine');
  });

  it.each([
    'command_flashlight',
    ' TTS ',
    'clear_notification',
    'kiosk_hide',
    '42',
    'True',
    '[1]',
    '{{ 7 * 7 }}',
    '<b>C:\\new</b>',
    '<&>'.repeat(4000),
  ])('shows the message %#, which is never run, rendered or refused', async (message) => {
    await Promise.all([addPixel(), addIphone()]);
    const sent = await hub.send({ title: '1', message });
    const [android, ios] = [await shownOn(pixel, sent), await shownOn(iphone, sent)];
    for (const text of [asDisplayed(android.message), ios.message]) {
      expect(text).toContain(message.trim().slice(0, 100));
      expect(text).not.toBe('clear_notification');
    }
  });

  it('takes a typed reply, opens a form, and offers only Deny for a permission', async () => {
    await addIphone();
    const ask = await hub.ask({ other: true });
    const { actions } = (await shownOn(iphone, ask)).data;
    expect(actions[2]).toMatchObject({ title: 'Reply', behavior: 'textInput' });
    await home.emit('action', { action: actions[2].action, reply_text: '"42" \\ {{ é }}' });
    expect((await read(ask)).answer).toEqual({ text: '"42" \\ {{ é }}' });

    const form = await ok(
      hub.agent.post('/api/events', { kind: 'form', title: 'Setup', fields: [{ key: 'a', label: 'A', type: 'text' }] }),
    );
    expect(await shownOn(iphone, form)).toMatchObject({
      title: '📋 Setup',
      data: { actions: [{ action: 'URI', uri: form.url }] },
    });
    const detail = { format: 'shell', text: 'private' };
    const permission = await hub.ask({
      purpose: 'permission',
      options: ['Allow', 'Deny', 'Always'],
      reasonFor: 1,
      detail,
      shared: 'private',
    });
    expect(titles(await shownOn(iphone, permission))).toEqual(['Deny', 'Open']);
    expect(JSON.stringify(home.calls)).not.toContain('private');
  });

  it('is cleared of a decision that expired, even if Home Assistant was down and the hub restarted', async () => {
    await addPixel();
    const ask = await hub.ask();
    await shownOn(pixel, ask);
    await reaches(ask, 'Pixel', { status: 'accepted' });
    home.fail(502);
    await letPass(hub, 180);
    await expect
      .poll(async () => (await ok(hub.admin.get('/api/destinations'))).items)
      .toMatchObject([{ health: 'failing' }]);
    await hub.restart();
    home.fail();
    await letPass(hub, 30);
    expect((await shownOn(pixel, ask)).message).toBe('clear_notification');
  });

  it("keeps the last of the day's pushes for decisions", async () => {
    const { id } = await addPixel();
    await hub
      .parts()
      .store.writer.write((tx) => updateDestination(tx, id, { sentThatDay: 399, acceptedAt: Date.now() }));
    const [last, over, ask] = [await hub.send(), await hub.send(), await hub.ask()];
    await reaches(over, 'Pixel', { status: 'failed', reason: expect.stringContaining('kept for decisions') });
    for (const event of [last, ask]) await reaches(event, 'Pixel', { status: 'accepted' });
    expect((await ok(hub.admin.get('/api/destinations'))).items).toMatchObject([{ sentToday: 401 }]);
  });

  it('proves the round trip with a test, which a bare 200 does not', async () => {
    const test = ({ id }) => ok(hub.admin.post(`/api/destinations/${id}/test`));
    expect(await test(await addIphone())).toMatchObject({ outcome: 'confirmed' });
    const unlisted = await addPixel({ notifyAction: 'notify.mobile_app_unlisted' });
    const result = test(unlisted);
    await expect.poll(async () => (await ok(hub.admin.get('/api/destinations'))).items[1].health).toBe('ok');
    await letPass(hub, 12);
    expect(await result).toMatchObject({
      outcome: 'unconfirmed',
      detail: expect.stringContaining('did not call back'),
    });
  });
});

describe('a phone that is linked to its device', () => {
  it('is buzzed once: by the lead, or by the fallback when that fails', async () => {
    const phone = await service.enrol(hub);
    const { id, role } = await addPixel({ deviceId: phone.device.id });
    expect(role).toBe('fallback');
    const byPush = await hub.ask();
    await reaches(byPush, 'Pixel', { status: 'skipped', reason: 'Phone reached this phone by its other route' });

    phone.fail(500);
    const byFallback = await hub.send();
    await shownOn(pixel, byFallback);
    await reaches(byFallback, 'Pixel', { status: 'accepted' });
    phone.fail();
    await letPass(hub, 30);
    await reaches(byFallback, 'Phone', { status: 'skipped' });

    await ok(hub.admin.patch(`/api/destinations/${id}`, { role: 'lead', takes: 'needs-you' }));
    const [byNewLead, neither] = [await hub.ask(), await hub.send()];
    await shownOn(pixel, byNewLead);
    await reaches(byNewLead, 'Phone', { status: 'skipped' });
    for (const name of ['Phone', 'Pixel']) await reaches(neither, name, { status: 'skipped' });
    expect(phone.ids()).toEqual([byPush.id]);
    expect(home.calls.filter(about(byPush, pixel))).toEqual([]);
  });

  it('is reminded by the fallback once the lead is dead, and not again when that is repaired', async () => {
    const phone = await service.enrol(hub);
    await addPixel({ deviceId: phone.device.id });
    const ask = await hub.ask({ timeoutSeconds: 3600 });
    await reaches(ask, 'Pixel', { status: 'skipped' });
    await reaches(ask, 'Phone', { status: 'accepted', dueAt: expect.any(String) });
    phone.fail(410);
    await letPass(hub, 600);
    await reaches(ask, 'Pixel', { status: 'accepted' });

    const fresh = service.subscribe();
    await ok(phone.device.post('/api/push/subscriptions', fresh.json));
    await reaches(ask, 'Phone', { dueAt: undefined });
    expect(fresh.received).toEqual([]);
  });

  it('loses its buttons when the device is revoked', async () => {
    await addPixel({ deviceId: (await hub.pair()).id });
    const { actions } = (await shownOn(pixel, await hub.ask())).data;
    await ok(hub.admin.delete('/api/devices/Phone'));
    expect((await home.emit('action', { action: actions[0].action }))[0].response.status).toBe(401);
  });
});

it('speaks a send by its title and first sentence, and a decision only by --say', async () => {
  await add({ channel: 'speech', name: 'Desk', speaker: 'media_player.desk', language: 'fr' });
  const spoken = (action = 'tts.speak') => home.next((call) => call.action === action);
  await hub.send({ title: 'Shop', message: 'Version 1.2 est en ligne. Le reste suit.', cost: 'Claude Code · $1.57' });
  expect(await spoken()).toMatchObject({
    target: { entity_id: 'tts.piper' },
    data: { media_player_entity_id: 'media_player.desk', language: 'fr', message: 'Shop. Version 1.2 est en ligne.' },
  });
  await reaches(await hub.ask(), 'Desk', { status: 'skipped' });
  const hall = await add({ channel: 'speech', name: 'Hall', speaker: 'assist_satellite.hall', language: 'fr' });
  await hub.ask({ say: '42' });
  expect([(await spoken()).data.message, (await spoken('assist_satellite.announce')).data]).toEqual([
    '42',
    { message: '42' },
  ]);
  expect(await ok(hub.admin.post(`/api/destinations/${hall.id}/test`))).toMatchObject({ outcome: 'confirmed' });
});

it('has blueprints that act only on listed phones and speakers, and pass on only their own taps', async () => {
  const notify = { message: 'Hello', data: { tag: 't' } };
  expect(await home.post({ phone: 'lock.unlock', notify })).toEqual([]);
  expect(await home.post({ notify: { ...notify, message: 'command_flashlight' } })).toEqual([]);
  expect(await home.post({ speak: { speaker: 'media_player.bedroom', message: 'Hello' } })).toEqual([]);
  expect(await home.emit('action', { action: 'OPEN_GARAGE' })).toEqual([]);
  expect(await home.emit('received', {})).toEqual([]);
});

it('takes nothing but its own tokens on the callback', async () => {
  for (const action of ['', 'HUB_shown.ntf_12345678.dst_1.00', `HUB_${hub.token}`, `HUB_${hub.adminToken}`]) {
    expect((await hub.anyone.post('/api/home-assistant/callback', { action })).status).toBe(401);
  }
});
