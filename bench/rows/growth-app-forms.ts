import { equal } from 'node:assert/strict';
import type { Feature } from '../growth/compare.ts';
import { type Address, click, goTo, leave, measureScreens, type Opened, screen } from '../growth/screens.ts';
import { formOf, publish, saved } from '../growth/world.ts';

const form: Address = async (world, fields) => `form=${await publish(world, formOf(fields))}`;
const submit = '.form-submit button:enabled';

const attach: Feature<Opened>[2] = async (world, bytes) => {
  const { page } = world;
  const path = saved(world, 'clip.mp4', bytes);
  await goTo(page, await form(world, [{ key: 'clip', type: 'file' }]), submit);
  return async () => {
    const [response] = await Promise.all([page.waitForResponse(/api\/files/), page.setInputFiles('[type=file]', path)]);
    equal(response.status(), 201);
  };
};

const sandboxed: Feature<Opened>[2] = async (world, [block]) => {
  const { page } = world;
  const query = await form(world, [{ ...block, sandbox: true }]);
  await leave(page);
  return async () => {
    const [frame] = await Promise.all([
      page.waitForEvent('framenavigated', (one) => one !== page.mainFrame()),
      goTo(page, query, 'iframe'),
    ]);
    await frame.waitForFunction(() => document.querySelector('table'));
  };
};

const features: Feature<Opened>[] = [
  screen('a form', 'fields', form, submit),
  screen('a form', 'options', form, submit),
  screen('a form', 'HTML block', form, 'table'),
  ['a form with a sandboxed block', 'HTML block', sandboxed],
  screen('filter a list', 'options', form, submit, [
    (page, [{ options }]) => page.fill('.form [type=search]', options.at(-1).label),
    '.form-option:only-of-type',
  ]),
  screen('submit a form', 'fields', form, submit, [click(submit), '.form-recap']),
  ['attach a file', 'file', attach],
];

export const measure = () => measureScreens(features);
