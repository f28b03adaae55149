import { describe, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import {
  bothSizes,
  button,
  expectCount,
  expectText,
  passTime,
  recordPosts,
  setFocused,
  useApp,
} from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';

const app = useApp();
const withClock = (page) => page.clock.install();
const attentionOf = async (session) => (await app.readSession(session)).attention;

describe.each(bothSizes)('on a %s', (size) => {
  test('sessions are listed by project, opening the app clears nothing, and marking a project leaves its decisions', async () => {
    const failed = app.session({ cost: 'Claude · $1.57 · 78k tokens' });
    const asking = app.session({ project: failed.project });
    await app.report(failed, 'failed');
    const ask = await app.hub.ask({ session: asking });
    const page = await app.open(size, '', withClock);
    const project = page.locator('section', { has: page.getByRole('heading', { name: failed.project, exact: true }) });
    await expectText(project, new RegExp(`${failed.title}\\s+Failed\\s+Claude Code · laptop · \\$1.57\\s+just now`));
    await expectCount(project.getByRole('img', { name: /needs attention/ }), 2);
    await passTime(page, 3000);
    expect(await attentionOf(failed)).toBe('failed');

    await button(project, 'Mark all as seen').click();
    await expectCount(project.getByRole('img', { name: /needs attention/ }), 1);
    expect(await app.read(ask)).toMatchObject({ state: 'pending', needsYou: true });

    await page.clock.setSystemTime(Date.now() + 31 * 60_000);
    await expectText(project.getByRole('link', { name: asking.title }), 'no news since');
  });

  test('finished clears at a glance in a focused window; failed only by engaging', async () => {
    const [open, other] = [app.session(), app.session()];
    await app.report(open, 'running');
    await app.report(other, 'blocked');
    const page = await app.open(size, `?session=${open.id}`, withClock);
    const marks = recordPosts(page, /inbox\/seen/);
    const ring = page.locator('.ring-bar');
    await expectCount(page.locator('nav').getByRole('link', { name: `Blocked, needs attention ${other.title}` }), 1);

    await setFocused(page, false);
    await app.report(open, 'finished');
    await expectText(ring, 'Finished');
    expect(await button(page, /as seen/).count()).toBe(1);
    await passTime(page, 3000);
    expect(marks).toEqual([]);
    await setFocused(page, true);
    await expectCount(ring, 0);

    await app.report(open, 'failed');
    await expectText(ring, 'Failed');
    await passTime(page, 3000);
    expect(await attentionOf(open)).toBe('failed');
    expect(await axeViolations(page)).toEqual([]);
    await page.locator('.timeline h3').last().click();
    await expectCount(ring, 0);
    expect(await attentionOf(other)).toBe('blocked');

    await app.report(open, 'blocked');
    await button(ring, 'Mark as seen').click();
    await expectCount(ring, 0);
    await expectCount(page.locator('.timeline article'), 3);
  });

  test('"Next needing attention" drains the queue', async () => {
    const [finished, failed] = [app.session(), app.session()];
    await app.report(finished, 'finished');
    await app.report(failed, 'failed');
    const ask = await app.hub.ask();
    const page = await app.open(size);
    const next = () => (size === 'phone' ? button(page, 'Next needing attention').click() : page.keyboard.press('n'));
    await button(page, 'Yes').waitFor();

    await next();
    await page.waitForURL(`**/?ask=${ask.id}`);
    for (const session of [failed, finished]) {
      await next();
      await expectText(page.locator('h1'), session.title);
      await expectCount(page.locator('.ring-bar'), 0);
      expect(await attentionOf(session)).toBeUndefined();
    }
    await next();
    await expectText(page.locator('.flash'), 'Nothing else needs attention');
    expect((await app.read(ask)).state).toBe('pending');
  });

  test('a timeline holds sends, shared messages, answers, receipts and a form to fill in place', async () => {
    const session = app.session();
    await app.hub.send({
      session,
      title: 'Built',
      message: 'All green',
      shared: 'I ran the **tests**.',
      url: 'https://example.com/run',
    });
    const ask = await app.hub.ask({ session });
    await ok(app.other.post(`/api/events/${ask.id}/answer`, { choice: 0 }));
    const fields = [{ type: 'text', key: 'name', label: 'Release name' }];
    const form = await ok(app.hub.agent.post('/api/events', { kind: 'form', title: 'Name it', fields, session }));
    const page = await app.open(size, `?session=${session.id}`);

    await expectText(
      page.locator('.timeline'),
      /I ran the tests.*Built.*example.com\/run.*Deploy\?.*Yes.*not yet collected.*Name it/s,
    );
    await page.getByLabel('Release name').fill('Aurora');
    expect(await axeViolations(page)).toEqual([]);
    await button(page, 'Submit').click();
    await expectText(page.locator('.timeline'), 'Submitted');
    expect((await app.read(form)).answer.values).toEqual({ name: 'Aurora' });

    await page.getByRole('switch').click();
    await expect.poll(async () => (await app.readSession(session)).background).toBe(true);
  });

  test('search covers history that is not loaded, and narrows by project, type, level and state', async () => {
    const { project } = app.session();
    await app.hub.send({ title: `Certificate renewed ${size}`, type: 'dns', project });
    await app.hub.send({ title: `Certificate expiring ${size}`, type: 'warn', project: 'elsewhere' });
    await app.hub.ask({ message: `Revoke the certificate ${size}`, project });
    await app.sendMany(55);
    const page = await app.open(size);
    await page.getByRole('link', { name: 'Search' }).click();
    const results = page.getByRole('list', { name: 'Results' }).getByRole('link');
    await expectCount(results, 50);
    await button(page, 'Load more').click();
    await expect.poll(() => results.count()).toBeGreaterThan(50);

    await page.getByRole('searchbox').fill(`certificate ${size}`);
    await expectCount(results, 3);
    expect(await axeViolations(page)).toEqual([]);
    for (const [filter, value, found] of [
      ['Project', 'elsewhere', 'expiring'],
      ['Type', 'dns', 'renewed'],
      ['Level', 'warning', 'expiring'],
      ['State', 'pending', 'Revoke'],
    ]) {
      await page.getByLabel(filter, { exact: true }).selectOption(value);
      await expect.poll(() => results.allInnerTexts()).toEqual([expect.stringContaining(found)]);
      await page.getByLabel(filter, { exact: true }).selectOption('');
    }
    await results.filter({ hasText: 'renewed' }).click();
    await expectText(page.locator('main h2'), 'renewed');
    await page.goBack();
    await expectCount(results, 3);
  });

  test('a session has its own "Mark all as seen", which leaves its decision', async () => {
    const session = app.session();
    const warning = await app.hub.send({ session, type: 'warn' });
    const ask = await app.hub.ask({ session });
    const page = await app.open(size, `?session=${session.id}`);
    await button(page, 'Mark all as seen').click();
    await expect.poll(async () => (await app.read(warning)).needsYou).toBe(false);
    await expectText(page.locator('.ring-bar'), 'Waiting for your answer');
    expect((await app.read(ask)).needsYou).toBe(true);
  });

  test("a newer state, the agent's ack and its clear each take the ring away", async () => {
    const session = app.session();
    await app.report(session, 'blocked');
    const page = await app.open(size, `?session=${session.id}`);
    const [ring, cards] = [page.locator('.ring-bar'), page.locator('.timeline article')];
    await expectText(ring, 'Blocked');
    await app.report(session, 'running');
    await expectCount(ring, 0);
    await expectCount(cards, 1);

    await app.report(session, 'failed');
    await expectText(ring, 'Failed');
    await ok(app.hub.agent.post(`/api/sessions/${session.id}/ack`));
    await expectCount(ring, 0);

    await app.report(session, 'blocked');
    await expectCount(cards, 3);
    await ok(app.hub.agent.post(`/api/sessions/${session.id}/clear`));
    await expectCount(cards, 2);
    await expectCount(ring, 0);
  });

  test('a focused window that nobody has touched for a while is not a glance', async () => {
    const session = app.session();
    await app.report(session, 'running');
    const page = await app.open(size, `?session=${session.id}`, withClock);
    await page.getByRole('switch').waitFor();
    await page.clock.fastForward(16_000);
    await app.report(session, 'finished');
    await expectText(page.locator('.ring-bar'), 'Finished');
    await passTime(page, 3000);
    expect(await attentionOf(session)).toBe('finished');
    await page.mouse.move(300, 400);
    await expectCount(page.locator('.ring-bar'), 0);
  });

  test('with session notices off, a session that finishes raises nothing', async () => {
    await ok(app.other.patch('/api/settings/general', { lifecycleNotices: false }));
    onTestFinished(() => app.other.patch('/api/settings/general', { lifecycleNotices: true }));
    const session = app.session();
    const page = await app.open(size);
    await app.report(session, 'finished');
    await app.hub.send({ title: 'Afterwards' });
    await expectText(page.locator('main'), 'Afterwards');
    await expectText(page.locator('.session-row', { hasText: session.title }), 'Finished');
    await expectCount(button(page, 'Notifications: 1 unread'), 1);
  });

  test("the hub's own notices are in the owner's language", async () => {
    onTestFinished(() => app.other.patch('/api/settings/general', { language: 'en' }));
    const session = app.session();
    await app.report(session, 'running');
    const page = await app.open(size, `?session=${session.id}`);
    for (const [language, words] of [
      ['pt-BR', 'Falhou'],
      ['es', 'Ha fallado'],
      ['en', 'Failed'],
    ]) {
      await ok(app.other.patch('/api/settings/general', { language }));
      await app.report(session, 'running');
      await app.report(session, 'failed');
      await expectText(page.locator('.timeline article').last(), words);
    }
  });
});
