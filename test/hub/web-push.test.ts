import { beforeEach, describe, expect, it } from 'vitest';
import { loadVapid, vapidProblem } from '../../src/delivery/vapid.ts';
import { bearer, ok } from '../support/api.ts';
import type { EnrolledPhone } from '../support/push-service.ts';
import { deliveryOf, letPass, startPushingHub } from '../support/receipts.ts';

const { hub, service } = await startPushingHub();
let phone: EnrolledPhone;

beforeEach(async () => {
  phone = await service.enrol(hub);
});

const session = { id: 'push', project: 'shop', host: 'lab', title: 'Fix the cart' };
const health = async () =>
  (await ok(hub.admin.get('/api/destinations'))).items.find(({ id }) => id === phone.destination.id);
const notificationOf = async ({ id }) => (await phone.pushOf(id)).payload.notification;

describe('a push', () => {
  it('carries an ask whose button answers it, and the receipt follows each step', async () => {
    const ask = await hub.ask({ session, timeoutSeconds: 900, type: 'deploy', other: true });
    const { payload, ttl, urgency, subject } = await phone.pushOf(ask.id);
    expect(payload).toMatchObject({ web_push: 8030, notification: { title: '🚀 Claude Code', tag: ask.id } });
    const { body, navigate, data } = payload.notification;
    expect(body).toBe('shop · lab · Fix the cart\nDeploy?\nYes / No');
    expect(body.slice(0, data.choicesAt)).toBe('shop · lab · Fix the cart\nDeploy?');
    expect(navigate).toBe(`${hub.url}/?ask=${ask.id}`);
    expect({ urgency, minutes: Math.round(ttl / 60) }).toEqual({ urgency: 'high', minutes: 15 });
    expect(subject).not.toMatch(/localhost|127\.0/);
    expect(data.textToken).toMatch(/^btn_/);

    await expect.poll(() => deliveryOf(hub, ask)).toMatchObject({ status: 'accepted', device: 'Phone' });
    await ok(phone.device.post(`/api/events/${ask.id}/shown`));
    expect(await deliveryOf(hub, ask)).toMatchObject({ status: 'shown' });
    const answered = await ok(bearer(hub.url, data.options[1].token).post(`/api/events/${ask.id}/answer`));
    expect(answered).toMatchObject({ answer: { label: 'No' }, receipt: { answeredBy: 'Phone' } });
    expect(JSON.stringify(answered)).not.toContain('btn_');
    await expect.poll(async () => (await deliveryOf(hub, ask)).dueAt).toBeUndefined();
    expect(phone.ids()).toEqual([ask.id]);
  });

  it('is followed by no invisible one when its ask is answered elsewhere, which would cost an iPhone its subscription', async () => {
    await ok(hub.admin.patch('/api/settings/policy', { presenceSeconds: 0, foldAfter: 0 }));
    const laptop = await hub.pair('Laptop');
    const { notification: paired } = (await phone.next()).payload;
    expect(paired.body).toContain('Laptop');
    const asked = [];
    for (let count = 0; count < 4; count++) {
      const { id } = await hub.ask();
      await phone.pushOf(id);
      await ok(laptop.post(`/api/events/${id}/answer`, { choice: 0 }));
      asked.push(id);
    }
    await letPass(hub, 60);
    const { id } = await hub.send();
    await phone.pushOf(id);
    expect(phone.ids()).toEqual([paired.data.id, ...asked, id]);
  });

  it("counts what needs the owner, for the app's icon", async () => {
    const { needsYou } = (await ok(phone.device.get('/api/inbox'))).counts;
    for (const event of [await hub.ask(), await hub.send()]) {
      const badged = { app_badge: needsYou + 1 };
      expect((await phone.pushOf(event.id)).payload).toMatchObject({ ...badged, notification: badged });
    }
  });

  it('goes out once for a repeated publish, and puts its receipt on the feed', async () => {
    const { cursor } = await ok(phone.device.get('/api/inbox'));
    const sent = await hub.send({ id: 'ntf_repeated_push' });
    await hub.send({ id: sent.id });
    const statuses = async () =>
      (await ok(phone.device.get(`/api/changes?after=${cursor}`))).changes.map(
        ({ event }) => event.receipt.deliveries[0].status,
      );
    await expect.poll(statuses).toEqual(['accepted']);
    expect(phone.ids()).toEqual([sent.id]);
  });

  it.each([
    ['a 10 KB body and a long link', { message: 'word '.repeat(2000), url: `https://example.com/${'p'.repeat(2000)}` }],
    [
      'emoji everywhere',
      { title: '🚀'.repeat(250), message: '🙂'.repeat(9000), options: [...'😀😁😂'].map((face) => face.repeat(80)) },
    ],
    ['characters that JSON doubles', { message: '"\\\n'.repeat(5000) }],
  ])('is cut by bytes, keeping who asks and every button: %s', async (_name, fields) => {
    const long = { ...session, id: 'long', title: '題'.repeat(250) };
    const sent = await hub.send({ options: ['One', 'Two', 'Three'], session: long, ...fields });
    const { text, payload } = await phone.pushOf(sent.id);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2800);
    expect(text).not.toMatch(/\\ud[89a-f]/);
    expect(payload.notification.body).toContain(`shop · lab · ${long.title}\n`);
    expect(payload.notification.body).toContain('…');
    expect(payload.notification.data.options.filter(({ token }) => token)).toHaveLength(3);
    expect((await ok(hub.agent.get(`/api/events/${sent.id}`))).message).toBe(fields.message);
  });

  it('offers Allow only beside the whole command, and never carries what was shared', async () => {
    const permission = (text) =>
      hub.ask({
        purpose: 'permission',
        options: ['Allow', 'Deny'],
        reasonFor: 1,
        shared: 'private',
        detail: { format: 'shell', text },
      });
    const buttons = ({ data }) => data.options.filter(({ token }) => token).map(({ label }) => label);
    const short = await notificationOf(await permission('npm test'));
    expect(short.body).toContain('npm test');
    expect(buttons(short)).toEqual(['Allow', 'Deny']);
    for (const hidden of [`echo ${'x'.repeat(400)}; rm x`, `ls${'\n'.repeat(9)}rm x`, 'ls \u202e x mr']) {
      expect(buttons(await notificationOf(await permission(hidden)))).toEqual(['Deny']);
    }
    expect(phone.received.map(({ text }) => text).join()).not.toContain('private');
  });

  it('carries links in their normal form', async () => {
    const sent = await hub.send({ url: 'HTTPS://Example.com/a b', image: 'HTTPS://example.com/c.png' });
    expect(await notificationOf(sent)).toMatchObject({
      navigate: 'https://example.com/a%20b',
      image: 'https://example.com/c.png',
    });
  });

  it('is silent only at a low importance', async () => {
    expect((await notificationOf(await hub.send({ importance: 'low' }))).silent).toBe(true);
    expect((await notificationOf(await hub.send())).silent).toBeUndefined();
  });

  it('buzzes for the first and the final send of a key, under one tag', async () => {
    const sends = [];
    for (const fields of [{}, {}, { final: true }]) sends.push(await hub.send({ key: 'build', session, ...fields }));
    expect((await notificationOf(sends[2])).tag).toBe((await notificationOf(sends[0])).tag);
    expect(sends[1].verdict).toEqual({ action: 'skip', reason: 'it only updates an earlier send' });
    expect(phone.received).toHaveLength(2);
  });
});

describe('a push service that fails', () => {
  it.each(['reset', 500, 406])('is tried again after %s', async (fault) => {
    phone.fail(fault);
    const sent = await hub.send();
    await expect.poll(health).toMatchObject({ health: 'failing' });
    expect(await deliveryOf(hub, sent)).toMatchObject({
      status: 'queued',
      reason: expect.stringContaining('push service'),
    });
    phone.fail();
    await letPass(hub, 30);
    await phone.pushOf(sent.id);
    await expect.poll(health).toMatchObject({ health: 'ok' });
  });

  it('does not let a retried send of a key replace the final one', async () => {
    phone.fail(500);
    const first = await hub.send({ key: 'late' });
    await expect.poll(health).toMatchObject({ health: 'failing' });
    const final = await hub.send({ key: 'late', final: true });
    phone.fail();
    await letPass(hub, 30);
    await phone.pushOf(final.id);
    await expect.poll(() => deliveryOf(hub, first)).toMatchObject({ status: 'skipped' });
  });

  it('is left alone for as long as Retry-After says, by later events too', async () => {
    phone.fail({ status: 429, headers: { 'retry-after': '120' } }, 1);
    const first = await hub.send();
    await expect.poll(health).toMatchObject({ health: 'failing' });
    const other = await service.enrol(hub, 'Laptop');
    await letPass(hub, 100);
    const second = await hub.send();
    await other.pushOf(second.id);
    expect(phone.tries()).toBe(1);
    await letPass(hub, 21);
    await Promise.all([phone.pushOf(first.id), phone.pushOf(second.id)]);
  });

  it('keeps the subscription after a 403, shows the reason, and gives up only at expiry', async () => {
    phone.fail({ status: 403, body: { reason: 'BadJwtToken' } });
    const sent = await hub.send({ ttlSeconds: 60 });
    await expect
      .poll(health)
      .toMatchObject({ health: 'misconfigured', problem: expect.stringContaining('BadJwtToken') });
    expect((await health()).fix).toContain('NOTIFY_VAPID_SUBJECT');
    await letPass(hub, 61);
    await expect
      .poll(() => deliveryOf(hub, sent))
      .toMatchObject({ status: 'failed', reason: expect.stringContaining('403') });
  });

  it('is not asked again after a 400, and gets a smaller push after a 413', async () => {
    phone.fail(400, 1);
    const refused = await hub.send();
    await expect.poll(() => deliveryOf(hub, refused)).toMatchObject({ status: 'failed', dueAt: undefined });
    phone.fail(413, 1);
    const large = await hub.send({ message: 'x'.repeat(5000) });
    expect((await phone.pushOf(large.id)).text.length).toBeLessThanOrEqual(1000);
    expect(phone.tries()).toBe(3);
  });

  it('makes a subscription dead with a 410, which is announced elsewhere and repaired by the app', async () => {
    const laptop = await service.enrol(hub, 'Laptop');
    phone.fail(410);
    await hub.send();
    const notice = (await laptop.next(({ text }) => text.includes('no longer reaches Phone'))).payload.notification;
    expect((await hub.send()).receipt.deliveries).toContainEqual(
      expect.objectContaining({ device: 'Phone', status: 'failed', reason: expect.stringContaining('dead') }),
    );
    expect(await ok(phone.device.post('/api/push/subscriptions', phone.json))).toMatchObject({ health: 'dead' });

    const fresh = service.subscribe();
    expect(await ok(phone.device.post('/api/push/subscriptions', fresh.json))).toMatchObject({
      id: phone.destination.id,
      health: 'untried',
    });
    await fresh.pushOf((await hub.send()).id);
    expect((await ok(phone.device.get(`/api/events/${notice.data.id}`))).needsYou).toBe(false);
  });

  it('warns no longer of a dead subscription once its device is revoked', async () => {
    const warnings = async () =>
      (await ok(hub.reader.get('/api/inbox'))).needsYou.filter(({ code }) => code === 'delivery.push_lost');
    phone.fail(410);
    await hub.send();
    await expect.poll(warnings).toHaveLength(1);
    await ok(hub.admin.delete(`/api/devices/${phone.device.id}`));
    expect(await warnings()).toEqual([]);
  });

  it('gets the pending decisions that it missed once a dead subscription is replaced', async () => {
    phone.fail(410);
    const during = await hub.ask();
    await expect.poll(health).toMatchObject({ health: 'dead' });
    const [after, cancelled] = [await hub.ask(), await hub.ask(), await hub.send()];
    await ok(hub.agent.post(`/api/events/${cancelled.id}/cancel`));
    const fresh = service.subscribe();
    await ok(phone.device.post('/api/push/subscriptions', fresh.json));
    for (const ask of [during, after])
      await expect.poll(() => deliveryOf(hub, ask)).toMatchObject({ status: 'accepted' });
    expect(fresh.ids().sort()).toEqual([during.id, after.id].sort());
  });
});

describe('a subscription', () => {
  it.each([
    ['endpoint', () => ({ ...phone.json, endpoint: `${hub.url}/push` })],
    [
      'keys.p256dh',
      () => ({ ...phone.json, keys: { ...phone.json.keys, p256dh: Buffer.alloc(65, 4).toString('base64url') } }),
    ],
    ['keys.auth', () => ({ ...phone.json, keys: { ...phone.json.keys, auth: 'AAAA' } })],
  ])('is refused for a bad %s', async (path, subscription) => {
    const { status, body } = await phone.device.post('/api/push/subscriptions', subscription());
    expect([status, body.error.path]).toEqual([400, path]);
  });

  it('moves with a browser that pairs again, and never shows its endpoint', async () => {
    await ok((await hub.pair('Again')).post('/api/push/subscriptions', phone.json));
    const list = await ok(hub.admin.get('/api/destinations'));
    expect(list.items.map(({ name }) => name)).toEqual(['Again']);
    expect(JSON.stringify([list, await ok(hub.admin.get('/api/audit'))])).not.toContain('/push/');
  });

  it('ends with its device, and so do its buttons and its unsent pushes', async () => {
    const ask = await hub.ask();
    const { data } = await notificationOf(ask);
    const later = await hub.send({ delaySeconds: 600 });
    await ok(hub.admin.delete('/api/devices/Phone'));
    expect((await bearer(hub.url, data.options[0].token).post(`/api/events/${ask.id}/answer`)).status).toBe(401);
    await expect
      .poll(() => deliveryOf(hub, later))
      .toMatchObject({ status: 'skipped', reason: 'its destination was removed' });
  });

  it('is kept when the contact address is one that Apple refuses, and the hub says so', async () => {
    const { settings } = hub;
    Object.assign(settings, { NOTIFY_VAPID_SUBJECT: 'mailto:me@box.local' });
    await hub.restart();
    await hub.send();
    await expect
      .poll(health)
      .toMatchObject({ health: 'misconfigured', problem: expect.stringContaining('BadJwtToken') });
    expect((await ok(hub.admin.get('/api/destinations'))).vapidProblem).toContain('mailto:me@box.local');
    Object.assign(settings, { NOTIFY_VAPID_SUBJECT: '' });
    await hub.restart();
    await letPass(hub, 30);
    expect((await phone.next()).subject).not.toContain('.local');
  });

  it.each(['https://localhost', 'https://box.local', 'https://hub.invalid'])(
    'never gets the public address %s as its contact',
    async (publicUrl) => {
      const { store, config } = hub.parts();
      const vapid = await loadVapid(store, { ...config, publicUrl });
      const [, claims] = vapid.authorize(phone.endpoint, publicUrl, Date.now()).split('.');
      expect(JSON.parse(Buffer.from(claims, 'base64url').toString()).sub).toBe('mailto:operator@example.com');
      expect(vapidProblem({ ...config, vapidSubject: publicUrl })).toContain(publicUrl);
    },
  );

  it('is tested with a real push, whatever the policy says', async () => {
    await ok(phone.device.patch('/api/settings/policy', { paused: true }));
    const result = ok(phone.device.post(`/api/destinations/${phone.destination.id}/test`));
    const { id } = (await phone.next()).payload.notification.data;
    await ok(phone.device.post(`/api/events/${id}/shown`));
    expect(await result).toEqual({ outcome: 'confirmed', detail: 'Phone showed it.', eventId: id });
  });
});
