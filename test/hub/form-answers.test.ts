import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkValues } from '../../src/contract/form-answers.ts';
import { ok } from '../support/api.ts';
import { specWithValues } from '../support/form-arbitraries.ts';
import { startTestHub } from '../support/hub.ts';

let hub: Awaited<ReturnType<typeof startTestHub>>;
beforeAll(async () => {
  hub = await startTestHub();
});
afterAll(() => hub.stop());

test("the hub stores any valid spec, and takes exactly the answers that the app's rules take", async () => {
  const phone = await hub.pair();
  const statuses = new Set();
  const agrees = fc.asyncProperty(specWithValues, async (generated) => {
    const { fields, values } = JSON.parse(JSON.stringify(generated));
    const form = await ok(hub.agent.post('/api/events', { kind: 'form', title: 'Any', fields }));
    expect(form.fields).toEqual(fields);
    const judged = checkValues(fields, values);
    const { status, body } = await phone.post(`/api/events/${form.id}/answer`, { values });
    statuses.add(status);
    if (judged.problems.length) expect([status, body.error.path]).toEqual([400, `values.${judged.problems[0].key}`]);
    else expect([status, body.answer.values]).toEqual([200, judged.values]);
  });
  await fc.assert(agrees, { seed: 3, numRuns: 120 });
  expect(statuses).toEqual(new Set([200, 400]));
});

test('a spec past a limit of bytes is a 413, and any other fault a 400 with its path', async () => {
  const refusalOf = async (fields) => {
    const { status, body } = await hub.agent.post('/api/events', { kind: 'form', title: 'Faulty', fields });
    return `${status} ${body.error.message}`;
  };
  const block = { type: 'html', html: 'x'.repeat(512 * 1024) };
  expect(await refusalOf([{ ...block, html: `${block.html}x` }])).toMatch(/^413 fields\[0\]\.html: .*512 KB/);
  expect(await refusalOf(Array(8).fill(block))).toMatch(/^413 fields: .*4 MB/);
  expect(await refusalOf(Array(201).fill({ type: 'markdown', text: 'a' }))).toMatch(/^400 fields: .*200 fields/);
  expect(await refusalOf([{ type: 'select', key: 'a' }])).toBe(
    '400 fields[0].options: a select needs at least one option',
  );
});
