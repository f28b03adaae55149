import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isInput } from '../../src/contract/form.ts';
import { mintId } from '../../src/contract/ids.ts';
import { initialEntry, valueOfEntry } from '../../web/form/entry.ts';
import { ok } from '../support/api.ts';
import { axeViolations } from '../support/browser.ts';
import { validSpec } from '../support/form-arbitraries.ts';
import { useFormPages } from '../support/form-page.ts';
import { everyField, longestForm, picture } from '../support/form-specs.ts';
import { letPass } from '../support/receipts.ts';

const forms = useFormPages();
const logo = { name: 'logo.svg', mimeType: 'image/svg+xml', buffer: Buffer.from(picture) };
const submit = (page) => page.getByRole('button', { name: 'Submit' });
const recap = (page) => page.locator('.form-recap').first().innerText();

function goWithinApp(page, href) {
  return page.evaluate(
    (to) => document.body.appendChild(Object.assign(document.createElement('a'), { href: to })).click(),
    href,
  );
}

const answer = {
  name: 'shop',
  notes: 'Two\nlines',
  budget: -1.5,
  stack: 'Svelte',
  features: ['db', 'Search'],
  layout: 'tabs',
  deploy: true,
  polish: 5,
  logo: [expect.objectContaining({ name: 'logo.svg', size: picture.length })],
  deadline: '2027-03-01',
};

test('every field is filled in by touch, west of Greenwich', async () => {
  const form = await forms.publish(everyField, { message: 'A few *details*. <b>Raw</b>' });
  const page = await forms.open(form, { timezoneId: 'America/Los_Angeles' });
  const type = async (locator, text) => {
    await locator.tap();
    await page.keyboard.type(text);
  };
  await page.getByText('A few details. <b>Raw</b>').waitFor();
  await page.getByRole('cell', { name: '9 s' }).waitFor();

  await submit(page).tap();
  await page.getByText('2 answers need a look').waitFor();
  expect(await axeViolations(page)).toEqual([]);

  await type(page.getByLabel('Project name'), 'shop');
  await type(page.getByLabel('Notes'), 'Two\nlines');
  await type(page.getByLabel('Budget'), '1,5');
  await page.getByRole('button', { name: 'Change sign' }).tap();
  await page.getByRole('combobox', { name: 'Stack' }).selectOption({ label: 'Other…' });
  await type(page.getByLabel('Your own answer'), 'Svelte');
  await page.getByText('Database').tap();
  await page.getByRole('checkbox', { name: 'Other…' }).tap();
  await type(page.getByLabel('Your own answer').last(), 'Search');
  await page.getByText('on top').tap();
  await page.getByText('Deploy after scaffold').tap();
  const slider = page.getByRole('slider');
  await slider.tap({ position: { x: (await slider.boundingBox()).width - 8, y: 22 } });
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByLabel('Logo').tap()]);
  await chooser.setFiles(logo);
  await page.getByLabel('Deadline').fill('2027-03-01');
  expect(await axeViolations(page)).toEqual([]);
  await submit(page).tap();

  expect(await forms.answerOf(form)).toEqual(answer);
  expect(await recap(page)).toMatch(/Tabs on top.*logo\.svg.*March 1, 2027/s);
  expect(await page.getByText('candidates').count()).toBe(0);
  expect(await page.locator('.form-recap').count()).toBe(1);
  expect(await axeViolations(page)).toEqual([]);
});

test('every field is filled in by keyboard alone', async () => {
  const form = await forms.publish(everyField);
  const page = await forms.open(form, { size: 'desktop' });
  const { keyboard } = page;
  const press = async (...keys) => {
    for (const key of keys) await keyboard.press(key);
  };
  async function tabTo(locator) {
    for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); presses++) {
      if (presses > 40) throw new Error(`Tab never reaches ${locator}`);
      await press('Tab');
    }
  }
  const choosing = page.waitForEvent('filechooser');

  await tabTo(page.getByLabel('Project name'));
  // Enter moves on, and does not submit.
  await keyboard.type('shop\nTwo\nlines');
  await press('Tab');
  await keyboard.type('-1.5\n');
  await press('End');
  await tabTo(page.getByLabel('Your own answer'));
  await keyboard.type('Svelte\n');
  await press('Tab', 'Space', 'Tab', 'Space');
  await tabTo(page.getByLabel('Your own answer').last());
  await keyboard.type('Search\n');
  await press('ArrowDown', 'Enter', 'Space', 'Tab', 'ArrowRight', 'ArrowRight');
  await tabTo(page.getByLabel('Logo'));
  await press('Space');
  await (await choosing).setFiles(logo);
  await tabTo(page.getByLabel('Deadline'));
  await keyboard.type('03012027');
  expect(await axeViolations(page)).toEqual([]);
  await tabTo(submit(page));
  await press('Enter');

  expect(await forms.answerOf(form)).toEqual(answer);
});

test('what is left alone or cleared is empty, and zero is an answer', async () => {
  const form = await forms.publish([
    { key: 'untouched', type: 'slider' },
    { key: 'lowest', type: 'slider', required: true },
    { key: 'cleared', type: 'radio', options: ['a', 'b'], default: 'a' },
    { key: 'region', type: 'multiselect', options: Array.from({ length: 1000 }, (_, at) => `zone ${at}`) },
    { key: 'agree', type: 'checkbox', required: true },
  ]);
  const page = await forms.open(form);
  await page.getByLabel('lowest').tap({ position: { x: 14, y: 22 } });
  await page.getByRole('button', { name: 'Clear cleared' }).tap();
  await page.getByLabel('Filter the options').fill('999');
  await page.getByText('zone 999').tap();
  await submit(page).tap();
  expect(await forms.answerOf(form)).toEqual({
    untouched: null,
    lowest: 0,
    cleared: null,
    region: ['zone 999'],
    agree: false,
  });
});

test('a draft survives another item, a reload, a lost connection and a refused submit', async () => {
  const fields = [
    { key: 'stack', type: 'radio', required: true, options: ['Vite'] },
    { key: 'logo', type: 'file' },
  ];
  const form = await forms.publish(fields, { session: { id: 'draft-session', title: 'Drafting' } });
  const page = await forms.open(form);
  const typed = () => page.getByLabel('Your own answer').inputValue();
  await page.getByText('Other…').tap();
  await page.getByLabel('Your own answer').fill('Svelte');
  await page.locator('[type=file]').setInputFiles(logo);
  await page.getByText(`${picture.length} bytes`).waitFor();

  await goWithinApp(page, '?session=draft-session');
  await page.getByRole('heading', { name: 'Drafting', level: 1 }).waitFor();
  expect(await typed()).toBe('Svelte');
  await page.goto(`./?form=${form.id}`);

  const refusal = { error: { code: 'storage_full', message: "the hub's disk is full" } };
  await page.route('**/answer', (route) => route.fulfill({ status: 507, json: refusal }), { times: 1 });
  await submit(page).tap();
  await page.getByRole('alert').getByText('disk is full').waitFor();
  await page.route('**/answer', (route) => route.abort(), { times: 1 });
  await submit(page).tap();
  await page.getByRole('alert').getByText('out of reach').waitFor();
  expect(await typed()).toBe('Svelte');

  await page.reload();
  await submit(page).tap();
  expect(await forms.answerOf(form)).toMatchObject({ stack: 'Svelte', logo: [{ name: 'logo.svg' }] });
  await expect
    .poll(() => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('form-draft'))))
    .toEqual([]);
});

test('an upload shows progress, refuses the wrong kind, and is tried again at submit', async () => {
  const form = await forms.publish([{ key: 'logo', type: 'file', accept: 'image/*', required: true }]);
  const page = await forms.open(form);
  const held = new Promise((hold) => page.route('**/api/files/*', hold, { times: 1 }));
  await page.locator('[type=file]').setInputFiles([{ ...logo, name: 'notes.pdf' }, logo]);
  await page.getByRole('alert').getByText('notes.pdf is not a kind of file').waitFor();
  await page.getByRole('progressbar', { name: 'Uploading logo.svg' }).waitFor();
  await (await held).abort();
  await page.getByRole('button', { name: 'Retry logo.svg' }).waitFor();
  await submit(page).tap();
  expect(await forms.answerOf(form)).toMatchObject({ logo: [{ name: 'logo.svg' }] });
});

test('a form that closes while it is being filled in keeps what was typed on show', async () => {
  const form = await forms.publish([{ key: 'notes', type: 'textarea' }]);
  const page = await forms.open(form);
  await page.getByLabel('notes').fill('A long thought');
  await ok(forms.hub.agent.post(`/api/events/${form.id}/cancel`));
  expect(await recap(page)).toMatch(/not sent.*A long thought/s);
  expect(await submit(page).count()).toBe(0);
});

test('a form counts down, and a submit just after its end is refused and keeps what was typed', async () => {
  const form = await forms.publish([{ key: 'notes', type: 'textarea' }], { timeoutSeconds: 120 });
  const page = await forms.open(form);
  // The page hears of the end only from its own submit.
  await page.route(/api\/(stream|changes)/, () => {});
  await page.reload();
  expect(await page.getByRole('timer').first().innerText()).toMatch(/\d:\d\d left/);
  await page.getByLabel('notes').fill('A late thought');
  onTestFinished(() => void vi.restoreAllMocks());
  await page.route('**/answer', async (route) => {
    await letPass(forms.hub, 121);
    await route.continue();
  });
  await submit(page).tap();
  expect(await recap(page)).toMatch(/not sent.*A late thought/s);
  expect(await page.locator('body').innerText()).toMatch(/expired/i);
  expect((await forms.read(form)).state).toBe('expired');
});

test('a form is declined with a reason', async () => {
  const form = await forms.publish([{ key: 'notes', type: 'textarea' }]);
  const page = await forms.open(form);
  await page.getByRole('button', { name: /decline/ }).tap();
  await page.getByRole('dialog').getByRole('textbox').fill('Use the defaults');
  await page.getByRole('button', { name: 'Decline', exact: true }).tap();
  expect(await recap(page)).toContain('What it asked');
  expect((await forms.read(form)).cancelled).toEqual({ by: 'person', reason: 'Use the defaults' });
});

test('a problem at the end of the longest form is brought into view', async () => {
  const form = await forms.publish([...longestForm.slice(1), { key: 'last', type: 'text', required: true }]);
  const page = await forms.open(form);
  await submit(page).tap();
  await expect.poll(() => page.evaluate(() => document.activeElement.name)).toBe('last');
  await page.keyboard.type('done');
  await page.keyboard.press('Control+Enter');
  expect(Object.keys(await forms.answerOf(form))).toHaveLength(200);
});

/** Puts something into each control, as the dice say. It runs in the page. */
async function fillAtRandom(dice: number[]) {
  let throws = 0;
  const pick = (list) => list[dice[throws++ % dice.length] % list.length];
  const enter = (control, value) => {
    control.value = value;
    for (const name of ['input', 'change']) control.dispatchEvent(new Event(name, { bubbles: true }));
  };
  const texts = {
    decimal: ['', '1', '0,5', '-2', '0.3', 'x'],
    date: ['', '2027-01-01', '2030-01-01'],
    range: [0, 1, 3],
  };
  for (const control of document.querySelectorAll('.form :is(input, select, textarea)')) {
    if (['radio', 'checkbox'].includes(control.type)) pick([() => control.click(), () => {}, () => {}])();
    else if (control.options) enter(control, pick([...control.options]).value);
    else if (control.name && control.type !== 'file')
      enter(control, pick(texts[control.inputMode || control.type] ?? ['', 'ab', '🚀🚀🚀🚀']));
    await new Promise((next) => setTimeout(next));
  }
  for (const other of document.querySelectorAll('.form-other')) enter(other, 'my own');
}

test('any valid spec renders, and the page sends exactly the answers that the hub takes', async () => {
  const phone = await forms.hub.pair('Second opinion');
  const page = await forms.open(await forms.publish(everyField));
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  const outcomes = new Set();

  const agrees = fc.asyncProperty(validSpec, fc.array(fc.nat(99), { minLength: 12 }), async (fields, dice) => {
    const id = mintId('form');
    const form = await forms.publish(fields, { id, message: id });
    await goWithinApp(page, `?form=${form.id}`);
    await page.locator(`[data-event="${form.id}"] ~ .form`).waitFor();
    await expect.poll(() => page.locator('.form-question, .form-block').count()).toBe(fields.length);
    await page.evaluate(fillAtRandom, dice);
    const stored = await page.evaluate(
      (id) => Object.entries(localStorage).find(([key]) => key.endsWith(`form-draft:${id}`))?.[1],
      form.id,
    );
    const entries = new Map(JSON.parse(stored ?? '{}').entries);
    const values = Object.fromEntries(
      fields
        .filter(isInput)
        .map((field) => [field.key, valueOfEntry(field, entries.get(field.key) ?? initialEntry(field))]),
    );
    const twin = await forms.publish(fields);
    const verdict = await phone.post(`/api/events/${twin.id}/answer`, { values });
    outcomes.add(verdict.status);

    const sent = [];
    const watch = (request) => request.url().endsWith('/answer') && sent.push(request);
    page.on('request', watch);
    await submit(page).tap();
    if (verdict.status === 200) expect(await forms.answerOf(form)).toEqual(verdict.body.answer.values);
    else await page.locator('[data-invalid]').first().waitFor();
    page.off('request', watch);
    expect([sent.length, errors]).toEqual([verdict.status === 200 ? 1 : 0, []]);
  });
  await fc.assert(agrees, { seed: 3, numRuns: 24, endOnFailure: true });
  expect(outcomes).toEqual(new Set([200, 400]));
}, 120_000);
