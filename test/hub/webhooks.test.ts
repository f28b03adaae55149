import { createHmac } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { ok } from '../support/api.ts';
import { startTestHub } from '../support/hub.ts';
import { deliveryOf, letPass, resetDelivery } from '../support/receipts.ts';
import { createInbox, createScript, serveStandIn } from '../support/stand-in.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
let receiver: Awaited<ReturnType<typeof serveStandIn>>;
const [inbox, script] = [createInbox(), createScript()];

beforeAll(async () => {
  hub = await startTestHub({ NOTIFY_PUBLIC_URL: 'https://hub.example.com/notify' });
  receiver = await serveStandIn((request, reply) => {
    inbox.add({ ...request, text: request.body.toString(), json: JSON.parse(request.body) });
    if (!script.play(reply)) reply(200, 'ok');
  });
});
afterEach(async () => {
  script.fail();
  await resetDelivery(hub);
});
afterAll(async () => {
  await hub.stop();
  await receiver.stop();
});

const add = (channel) =>
  ok(hub.admin.post('/api/destinations', { channel, name: channel, url: `${receiver.origin}/s3cret` }));
const heardOf = ({ id }) => inbox.next(({ text }) => text.includes(id));
const list = async () => (await ok(hub.admin.get('/api/destinations'))).items;
const permission = {
  purpose: 'permission',
  detail: { format: 'shell', text: 'private command' },
  shared: 'private words',
};

describe('a webhook', () => {
  it('is signed, keeps its id over a retry, and carries no token, command or shared text', async () => {
    const { secret } = await add('webhook');
    script.fail(503, 1);
    const ask = await hub.ask({ ...permission, message: 'Café 完了?' });
    const first = await heardOf(ask);
    const { headers, text, json } = await heardOf(ask);
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${text}`;
    const expected = createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64')).update(signed);
    expect(headers['webhook-signature']).toBe(`v1,${expected.digest('base64')}`);
    expect(headers['webhook-id']).toBe(first.headers['webhook-id']);
    expect(json).toMatchObject({ type: 'event.created', data: { message: 'Café 完了?', options: ['Yes', 'No'] } });
    expect(text).not.toMatch(/btn_|private/);
    expect(JSON.stringify([await list(), await ok(hub.admin.get('/api/audit'))])).not.toMatch(/whsec_|s3cret/);
  });

  it('follows no redirect', async () => {
    await add('webhook');
    script.fail({ status: 307, headers: { location: `${receiver.origin}/elsewhere` } });
    await hub.send();
    await expect.poll(list).toMatchObject([{ health: 'misconfigured' }]);
    expect(inbox.items.map(({ path }) => path)).not.toContain('/elsewhere');
  });

  it('is dead after a 410, until a test gets through', async () => {
    const { id } = await add('webhook');
    script.fail(410);
    await hub.send();
    await expect.poll(list).toMatchObject([{ health: 'dead' }]);
    expect(await ok(hub.admin.post(`/api/destinations/${id}/test`))).toMatchObject({ outcome: 'failed' });
    script.fail();
    expect(await ok(hub.admin.post(`/api/destinations/${id}/test`))).toMatchObject({ outcome: 'accepted' });
    expect(await list()).toMatchObject([{ health: 'ok' }]);
  });

  it('takes no setting of another channel', async () => {
    const { id } = await add('webhook');
    const { status, body } = await hub.admin.patch(`/api/destinations/${id}`, { platform: 'ios' });
    expect([status, body.error.path]).toEqual([400, 'platform']);
  });
});

describe('Slack', () => {
  it("gets an agent's words as plain text within its limits, and a link to answer", async () => {
    await add('slack');
    const message = `<!channel> *now* <https://example.com|here> ${'long '.repeat(2000)}`;
    const ask = await hub.ask({ ...permission, title: 't'.repeat(250), message, project: '<@U1>' });
    const { json, text } = await heardOf(ask);
    const [header, section, choices, context] = json.blocks;
    expect([header.text.text.length, section.text.text.length, choices.text.text]).toEqual([150, 3000, 'Yes / No']);
    expect(section.text).toMatchObject({ type: 'plain_text', text: expect.stringContaining('<!channel> *now*') });
    expect(context.elements.filter(({ type }) => type === 'mrkdwn')).toMatchObject([{ text: `<${ask.url}|Open>` }]);
    expect(json.text).not.toMatch(/[<>]/);
    expect(text).not.toMatch(/btn_|private/);
  });

  it('is waited for when it throttles, and says why when its channel is gone', async () => {
    await add('slack');
    script.fail({ status: 429, headers: { 'retry-after': '30' } }, 1);
    const sent = await hub.send();
    await expect.poll(list).toMatchObject([{ health: 'failing' }]);
    await letPass(hub, 30);
    await expect.poll(() => deliveryOf(hub, sent)).toMatchObject({ status: 'accepted' });
    script.fail({ status: 410, body: 'channel_is_archived' });
    await hub.send();
    await expect.poll(list).toMatchObject([{ health: 'dead', problem: 'Slack answered 410 (channel_is_archived)' }]);
  });
});
