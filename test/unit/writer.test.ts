import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Signals } from '../../src/store/signals.ts';
import { Writer } from '../../src/store/writer.ts';

/** A writer whose statements stay under way until the test ends them. */
function heldWriter(kind = 'embedded') {
  const statements = [];
  const stored = [];
  const store = (items) => {
    stored.push(...items);
    return items;
  };
  const bulk = {
    overlaps: true,
    within: async (_tx, items) => store(items),
    atOnce: (_tx, items) =>
      new Promise((resolve) => {
        statements.push({ items, commit: () => resolve(store(items)), decline: () => resolve(undefined) });
      }),
  };
  const writer = new Writer({ kind, exclusively: (run) => run() }, new Signals());
  async function inOneTurn(...items) {
    const results = items.map((item) => writer.writeInBulk(bulk, item));
    await nextTurn();
    return results;
  }
  return { writer, statements, stored, inOneTurn, started: () => statements.map(({ items }) => items) };
}

test('one batch of about the same size starts behind the one under way, and each is acknowledged by its own commit', async () => {
  const { statements, inOneTurn, started } = heldWriter();
  const [first] = await inOneTurn('a', 'b');
  const [second] = await inOneTurn('c');
  expect(started()).toEqual([['a', 'b']]);
  await inOneTurn('d');
  await inOneTurn('e', 'f');
  expect(started()).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ]);

  statements[0].commit();
  expect(await first).toBe('a');
  expect(await Promise.race([second, nextTurn('unacknowledged')])).toBe('unacknowledged');
  expect(started().at(-1)).toEqual(['e', 'f']);
  statements[1].commit();
  expect(await second).toBe('c');
});

test('batches do not overlap on a server', async () => {
  const { inOneTurn, started } = heldWriter('server');
  await inOneTurn('a');
  await inOneTurn('b');
  expect(started()).toEqual([['a']]);
});

test('any other write waits for both batches, and nothing overtakes it', async () => {
  const { writer, statements, stored, inOneTurn } = heldWriter();
  await inOneTurn('a');
  await inOneTurn('b');
  void writer.write(async () => stored.push('other'));
  await inOneTurn('c');
  const idle = writer.idle();
  statements[0].decline();
  expect(await Promise.race([idle, nextTurn('busy')])).toBe('busy');
  expect(stored).toEqual(['a']);
  statements[1].commit();
  await idle;
  expect(stored).toEqual(['a', 'b', 'other', 'c']);
});

test('the writes of one turn keep their order when they fill two batches and the first needs a transaction', async () => {
  const { writer, statements, stored, inOneTurn } = heldWriter();
  const items = Array.from({ length: 1000 }, (_, at) => at);
  await inOneTurn(...items);
  await inOneTurn(1000);
  expect(statements).toHaveLength(1);
  statements[0].decline();
  await nextTurn();
  statements[1].commit();
  await writer.idle();
  expect(stored).toEqual([...items, 1000]);
});
