import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ok } from '../support/api.ts';
import { bothSizes, button, expectCount, expectText, recordPosts, setHidden, useApp } from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';

const app = useApp();

const permission = {
  message: 'Allow Bash?',
  options: ['Allow', 'Deny'],
  purpose: 'permission',
  reasonFor: 1,
  detail: { format: 'shell', text: 'rm -rf build' },
};

describe.each(bothSizes)('on a %s', (size) => {
  test('an ask shows who asks, takes a tap, follows the answer to the agent, and offers the next', async () => {
    const session = app.session();
    const ask = await app.hub.ask({ session, timeoutSeconds: 300, message: 'Ship <b>it</b>?' });
    await app.hub.ask({ message: 'And the docs?' });
    const waiting = app.hub.agent.get(`/api/events/${ask.id}/wait?timeout=40`);
    const page = await app.open(size, `?ask=${ask.id}`);
    const main = page.locator('main');

    await expectText(main, new RegExp(`${session.title}\\s+${session.project} · laptop`));
    await expectText(main.locator('h2'), 'Ship <b>it</b>?');
    await expectText(page.getByRole('timer'), /[45]:\d\d left/);
    await expectText(main, 'The agent is waiting');
    const box = await button(page, 'No').boundingBox();
    expect(box.height).toBeGreaterThanOrEqual(44);
    expect(box.y + box.height).toBeLessThan(page.viewportSize().height);
    if (size === 'phone') expect(box.y).toBeGreaterThan(600);
    expect(await axeViolations(page)).toEqual([]);

    await button(page, 'No').click();
    expect((await ok(waiting)).answer).toEqual({ choice: 1, label: 'No' });
    await expectText(main, 'The agent has not collected it yet');
    await ok(app.hub.agent.post(`/api/events/${ask.id}/collected`));
    await expectText(main, 'The agent has your answer');
    await page.locator('summary').click();
    await expectText(page.locator('.receipt ol'), /Stored.*Answered on Test browser.*Collected by the agent/s);
    expect(await axeViolations(page)).toEqual([]);

    await page.getByRole('link', { name: 'Next: And the docs?' }).click();
    await expectText(main.locator('h2'), 'And the docs?');
  });

  test('home leads with the longest wait, is answered on the card, and drops what another device answers', async () => {
    const first = await app.hub.ask({ message: 'First?' });
    const second = await app.hub.ask({ message: 'Second?' });
    const page = await app.open(size, '', (blank) => blank.clock.install());
    await app.hub.ask(permission);
    const cards = page.locator('.waiting-list article');
    await expect.poll(() => cards.locator('h3').allInnerTexts()).toEqual(['First?', 'Second?', 'Allow Bash?']);
    await expectText(cards.last(), 'rm -rf build');
    await page.clock.fastForward(4000);
    await expectText(cards.first(), 'No agent is waiting now');
    expect(await axeViolations(page)).toEqual([]);

    await button(cards.first(), 'Yes').click();
    await button(page, 'Next: Second?').click();
    expect((await app.read(first)).answer.label).toBe('Yes');
    await expect.poll(() => page.evaluate(() => document.activeElement.dataset.event)).toBe(second.id);

    await ok(app.other.post(`/api/events/${second.id}/answer`, { choice: 0 }));
    await expect.poll(() => cards.locator('h3').allInnerTexts()).toEqual(['Allow Bash?']);
  });

  test('a card that closes under what is being typed stays, and shows the text', async () => {
    const ask = await app.hub.ask({ other: true });
    const page = await app.open(size);
    await page.getByLabel('Your answer').fill('Only to staging');
    await ok(app.hub.agent.post(`/api/events/${ask.id}/cancel`));
    await expectText(page.locator('.waiting-list'), /Withdrawn.*it was not sent:\s+Only to staging/s);
    await button(page, 'Done').click();
    await expectText(page.locator('main'), 'Nobody is waiting on you');
  });

  test('a decision can be snoozed, extended and declined', async () => {
    const ask = await app.hub.ask({ timeoutSeconds: 3600 });
    const page = await app.open(size, `?ask=${ask.id}`);
    await button(page, 'Snooze, extend or decline').click();
    await button(page, 'Extend by 1 hour').click();
    await expect
      .poll(async () => Date.parse((await app.read(ask)).expiresAt) - Date.parse(ask.expiresAt))
      .toBe(3_600_000);
    expect(await axeViolations(page)).toEqual([]);
    await button(page, 'Snooze for 10 min').click();
    await expectText(page.locator('main'), 'Snoozed until');

    await button(page, 'Snooze, extend or decline').click();
    await page.getByPlaceholder('Reason (optional)').fill('Wrong branch');
    await button(page, 'Decline').click();
    await expectText(page.locator('main'), /Declined on Test browser\s+Wrong branch/);
    expect((await app.read(ask)).cancelled).toEqual({ by: 'person', reason: 'Wrong branch' });
  });

  test('what expired unanswered stays as Missed until it is seen', async () => {
    const page = await app.open(size);
    await app.hub.ask({ message: 'Too slow?', timeoutSeconds: 1 });
    const missed = page.locator('section', { has: page.getByRole('heading', { name: 'Missed' }) });
    await expectText(missed, 'Too slow?');
    await page.reload();
    await button(missed, 'Mark as seen').click();
    await expectCount(missed, 0);
  });

  test('typed text outlives another page, a reload, and an answer that comes too late', async () => {
    const ask = await app.hub.ask({ other: true });
    const page = await app.open(size, `?ask=${ask.id}`);
    await page.getByLabel('Your answer').fill('Only to staging');
    await page.getByRole('link', { name: 'Back' }).click();
    await page.route(/api\/(stream|changes)/, () => {});
    await app.visit(page, `?ask=${ask.id}`);
    expect(await page.getByLabel('Your answer').inputValue()).toBe('Only to staging');

    await page.route(/\/answer$/, async (route) => {
      await ok(app.other.post(`/api/events/${ask.id}/answer`, { choice: 1 }));
      await route.continue();
    });
    await button(page, 'Send').click();
    await expectText(page.locator('.action-bar'), /No.*You typed this, and it was not sent:\s+Only to staging/s);
    await expectCount(page.locator('.flash'), 1);
  });

  test('free text is an answer', async () => {
    const ask = await app.hub.ask({ other: true, options: undefined });
    const page = await app.open(size, `?ask=${ask.id}`);
    await page.getByLabel('Your answer').fill('next week ');
    await page.keyboard.press('Control+Enter');
    await expect.poll(async () => (await app.read(ask)).answer).toEqual({ text: 'next week' });
    await expectText(page.locator('.action-bar'), /Answered\s+next week/);
    await expectCount(page.getByText('it was not sent'), 0);
  });

  test('a permission is allowed only where all of it shows, and is denied with a reason', async () => {
    const text = `echo \u202eok\n${'echo line\n'.repeat(40)}rm -rf /tmp/x`;
    const ask = await app.hub.ask({ ...permission, detail: { format: 'shell', text }, shared: 'I will **tidy up**.' });
    let release: () => void;
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const page = await app.open(size, '', (blank) =>
      blank.route(`**/${ask.id}`, (route) => held.then(() => route.continue())),
    );
    expect(await button(page, 'Allow').isDisabled()).toBe(true);
    release();
    await page.getByRole('link', { name: 'Read it all to answer' }).click();
    await expectText(page.locator('pre'), /echo ‹U\+202E›ok.*rm -rf \/tmp\/x$/s);
    await expectText(page.locator('blockquote strong'), 'tidy up');

    await button(page, 'Deny with a reason…').click();
    await page.keyboard.type('Keep the folder');
    await button(page, 'Deny with this reason').click();
    await expect
      .poll(async () => (await app.read(ask)).answer)
      .toEqual({ choice: 1, label: 'Deny', text: 'Keep the folder' });
  });

  test("a send's buttons work on its card, and are off once nothing waits for them", async () => {
    const gone = await app.hub.send({ title: 'Old build', options: ['Rerun'] });
    const live = await app.hub.send({ title: 'Deployed', options: ['Roll back'] });
    const page = await app.open(size);
    await button(page, 'Roll back').click();
    await expect.poll(async () => (await app.read(live)).answer?.label).toBe('Roll back');

    // The hub runs in this process: a minute passes for it, with no word from the waiter.
    const realNow = Date.now;
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 60_000);
    onTestFinished(() => clock.mockRestore());
    await app.visit(page, `?event=${gone.id}`);
    await expectText(page.locator('main'), 'These buttons are off');
    expect(await button(page, 'Rerun').isDisabled()).toBe(true);

    clock.mockRestore();
    await ok(app.hub.agent.post(`/api/events/${gone.id}/cancel`));
    await expectText(page.locator('main'), 'Its buttons are no longer live');
    await expectCount(button(page, 'Rerun'), 0);
  });

  test('an unknown id says so', async () => {
    const page = await app.open(size, '?ask=ask_doesnotexist');
    await expectText(page.locator('main'), 'This is no longer here');
    await app.visit(page, '?session=nobody');
    await expectText(page.locator('main'), 'Session no longer available');
  });

  test('presence names what is on the screen, and ends when the page is hidden or idle', async () => {
    const ask = await app.hub.ask();
    let reports: unknown[];
    const page = await app.open(size, `?ask=${ask.id}`, (blank) => {
      reports = recordPosts(blank, /presence/);
      return blank.clock.install();
    });
    await expect.poll(() => reports.at(-1)).toEqual({ active: true, event: ask.id });
    await page.getByRole('link', { name: 'Back' }).click();
    await expect.poll(() => reports.at(-1)).toEqual({ active: true });
    await setHidden(page, true);
    await expect.poll(() => reports.at(-1)).toEqual({ active: false });
    await setHidden(page, false);
    await expect.poll(() => reports.at(-1)).toEqual({ active: true });
    for (let step = 0; step < 7; step++) {
      await page.clock.fastForward(9000);
    }
    await expect.poll(() => reports.at(-1)).toEqual({ active: false });
  });
});

test('a snoozed card goes to the end of home, and is not offered next', async () => {
  await app.hub.ask({ message: 'First?' });
  await app.hub.ask({ message: 'Second?' });
  const page = await app.open('phone');
  const cards = page.locator('.waiting-list article');
  await button(cards.first(), 'Snooze, extend or decline').click();
  await button(page, 'Snooze for 1 hour').click();
  await expect.poll(() => cards.locator('h3').allInnerTexts()).toEqual(['Second?', 'First?']);
  await button(cards.first(), 'Yes').click();
  await expectCount(button(page, 'Done'), 1);
});

test('text that a tap on a choice leaves behind is shown as not sent', async () => {
  const ask = await app.hub.ask({ other: true });
  const page = await app.open('phone', `?ask=${ask.id}`);
  await page.getByLabel('Your answer').fill('But not on Friday');
  await button(page, 'Yes').click();
  await expectText(page.locator('.action-bar'), 'not collected');
  await ok(app.hub.agent.post(`/api/events/${ask.id}/collected`));
  await expectText(page.locator('.action-bar'), /has your answer.*it was not sent:\s+But not on Friday/s);
});

test('an ask that the hub fails to give whole says why its buttons are off', async () => {
  const ask = await app.hub.ask();
  const json = { error: { code: 'internal', message: 'The database is busy' } };
  const page = await app.open('phone', `?ask=${ask.id}`, (blank) =>
    blank.route(`**/events/${ask.id}`, (route) => route.fulfill({ status: 500, json })),
  );
  await expectCount(button(page, 'Yes'), 1);
  await expectText(page.getByRole('alert'), 'The database is busy');
});

test("a send's copy button says why it cannot work on plain http", async () => {
  const send = await app.hub.send({ links: [{ label: 'Copy the tag', copy: 'v1.2' }] });
  const page = await app.open('phone', `?event=${send.id}`, (blank) =>
    blank.addInitScript('delete Navigator.prototype.clipboard'),
  );
  await button(page, 'Copy the tag').click();
  await expectText(page.locator('.flash'), 'This address cannot use the clipboard');
});

test('a double tap on "Next" does not answer the next question', async () => {
  const [first, second] = [await app.hub.ask(), await app.hub.ask({ message: 'Drop the table?' })];
  await ok(app.other.post(`/api/events/${first.id}/answer`, { choice: 0 }));
  const page = await app.open('phone', `?ask=${first.id}`, (blank) => blank.clock.install());
  await page.clock.pauseAt(Date.now() + 2000);
  const next = page.getByRole('link', { name: /^Next/ });
  const { x, y } = await next.boundingBox();
  await next.click();
  await expect.poll(() => button(page, 'Yes').isEnabled()).toBe(true);
  const answers = recordPosts(page, /answer$/);
  await page.touchscreen.tap(x + 40, y + 20);
  await page.clock.resume();
  await button(page, 'No').click();
  await expect.poll(async () => (await app.read(second)).answer?.label).toBe('No');
  expect(answers).toEqual([{ choice: 1 }]);
});

test('the longest text that is allowed fits the narrowest phone on every screen', async () => {
  const word = (length, letter = 'W') => letter.repeat(length);
  const session = app.session({ title: word(250), project: word(64), host: word(64), cost: word(60) });
  await app.hub.send({
    session,
    title: word(250),
    message: word(5000),
    url: `https://example.com/${word(900)}`,
    tags: [word(60)],
  });
  const ask = await app.hub.ask({
    session,
    message: word(600),
    options: [...'ABC'].map((letter) => word(80, letter)),
    other: true,
  });
  const page = await app.open('phone');
  await page.setViewportSize({ width: 320, height: 568 });
  for (const path of ['', `?session=${session.id}`, '?search=', `?ask=${ask.id}`]) {
    await app.visit(page, path);
    await page.locator('main [data-event]').first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(320);
  }
  await button(page, word(80, 'C')).click();
  await expectText(page.locator('.notice'), word(80, 'C'));
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});

test('what a push opens is fetched while the app downloads, and only once', async () => {
  const fields = [{ type: 'text', key: 'name', label: 'Release name' }];
  const form = await ok(app.hub.agent.post('/api/events', { kind: 'form', title: 'Name it', fields }));
  const requested = [];
  const page = await app.open('phone', `?form=${form.id}`, (blank) => {
    blank.on('request', (request) => requested.push(request.url()));
    const early = Promise.all([blank.waitForResponse(/api\/events\/frm_/), blank.waitForResponse(/form-view-.*js$/)]);
    return blank.route(/assets\/index-.*js$/, (route) => early.then(() => route.continue()));
  });
  await page.getByLabel('Release name').waitFor();
  expect(requested.filter((url) => /api\/events\/frm_|form-view-.*js$/.test(url))).toHaveLength(2);
});
