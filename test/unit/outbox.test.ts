import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Outbox } from '../../cli/sidecar/outbox.ts';
import { decodeJournal, encodeRecord } from '../../cli/sidecar/records.ts';
import { MB } from '../../src/contract/limits.ts';
import { linkLimits } from '../../src/contract/schemas/worker-link.ts';
import { formatTicket, parseTicket } from '../../src/contract/worker-ticket.ts';
import { seeded } from '../support/fuzz.ts';
import { tempFolder } from '../support/programs.ts';

const start = Date.parse('2027-01-02T12:00:00Z');

/** A folder, a clock, and the outbox in that folder, which `reopen` reads from disk again. */
function setUp(limits?) {
  const root = tempFolder('outbox');
  const place = {
    root,
    journal: join(root, 'journal'),
    now: start,
    reports: [],
    outbox: undefined as Outbox,
    async reopen(meanwhile?: () => void) {
      await place.outbox?.close();
      meanwhile?.();
      place.outbox = new Outbox(root, {
        now: () => place.now,
        report: (text) => place.reports.push(text),
        ...(limits && { limits }),
      });
      return place.outbox;
    },
    ask(id: string, more = {}) {
      const body = JSON.stringify({ id, kind: 'ask', message: 'Go?', options: ['Yes', 'No'], ...more });
      return place.outbox.add({ route: 'publish', id, body });
    },
    setAside: () =>
      readdirSync(join(root, 'set-aside')).map((name) => readFileSync(join(root, 'set-aside', name), 'utf8')),
  };
  onTestFinished(async () => {
    await place.outbox?.close();
    rmSync(root, { recursive: true });
  });
  return place;
}

const queuedIds = (outbox: Outbox) => [...outbox.ledger.items.values()].map(({ id, route }) => id || route);

describe('the journal', () => {
  const records = fc
    .array(fc.string({ unit: 'binary', maxLength: 40 }), { minLength: 1, maxLength: 6 })
    .map((bodies) =>
      bodies.map((body, at) => ({ type: 'item', seq: at + 1, at: 0, route: 'publish', id: 'x', body }) as const),
    );
  const encode = (all) => Buffer.from(all.map(encodeRecord).join(''));

  test('cut off anywhere, it gives every whole record and reports no damage', () => {
    fc.assert(
      fc.property(records, fc.nat(), (all, cut) => {
        const kept = encode(all).subarray(0, cut % (encode(all).length + 1));
        const whole = all.filter((_, at) => encode(all.slice(0, at + 1)).length - 1 <= kept.length);
        expect(decodeJournal(kept)).toMatchObject({ records: whole, damaged: [] });
      }),
      seeded(500),
    );
  });

  test('a changed byte costs at most two records, never alters one, and is never passed over in silence', () => {
    fc.assert(
      fc.property(records, fc.nat(), fc.integer({ min: 1, max: 255 }), (all, at, flip) => {
        const bytes = encode(all);
        bytes[at % bytes.length] ^= flip;
        const { records: read, damaged } = decodeJournal(bytes);
        expect(all).toEqual(expect.arrayContaining(read));
        expect(read.length).toBeGreaterThanOrEqual(all.length - 2);
        expect(damaged.length > 0).toBe(read.length < all.length);
      }),
      seeded(1000),
    );
  });

  test('any bytes, and any JSON under a right checksum, are read or kept aside', () => {
    const types = fc.constantFrom('item', 'ruling', 'handed', 'settled', 'copy', 'refusal', 'forget', 'hub');
    const nearRecord = fc.record({
      type: types,
      seq: fc.jsonValue(),
      id: fc.jsonValue(),
      event: fc.jsonValue(),
      at: fc.nat(),
    });
    const sealed = fc
      .oneof(
        fc.json(),
        fc.string(),
        nearRecord.map((value) => JSON.stringify(value)),
      )
      .map((json) => Buffer.from(`${crc32(json).toString(16).padStart(8, '0')} ${json}`));
    const noise = fc
      .uint8Array({ minLength: 1 })
      .map((bytes) => Buffer.from(bytes.map((byte) => (byte === 10 ? 0 : byte))));
    fc.assert(
      fc.property(fc.array(fc.oneof(sealed, noise), { maxLength: 5 }), (lines) => {
        const { records: read, damaged } = decodeJournal(
          Buffer.concat(lines.flatMap((line) => [line, Buffer.from('\n')])),
        );
        expect(read.length + damaged.length).toBe(lines.length);
      }),
      seeded(500),
    );
  });
});

test('a torn last write is recovered, and the outbox goes on', async () => {
  const place = setUp();
  await place.reopen();
  place.ask('ask_first000');
  place.ask('ask_second00');
  await place.reopen(() => writeFileSync(place.journal, readFileSync(place.journal).subarray(0, -20)));
  place.ask('ask_third000');
  expect(queuedIds(await place.reopen())).toEqual(['ask_first000', 'ask_third000']);
  expect(place.reports).toEqual([expect.stringContaining('cut off')]);
});

test('a damaged record is kept aside and reported once, to the hub too, and costs no other', async () => {
  const place = setUp();
  await place.reopen();
  for (const id of ['ask_first000', 'ask_second00', 'ask_third000']) place.ask(id);
  await place.reopen(() =>
    writeFileSync(place.journal, readFileSync(place.journal, 'utf8').replace('second', 'sec0nd')),
  );
  const outbox = await place.reopen();
  expect(queuedIds(outbox)).toEqual(['ask_first000', 'ask_third000', 'damage']);
  expect(place.reports).toEqual([expect.stringContaining('could not be read')]);
  expect(place.setAside()).toEqual([expect.stringContaining('ask_sec0nd00')]);
  expect(outbox.withdraw('ask_first000', undefined)).toBe(false);
});

test('what was handed over is never judged here, even after a restart, and a ruling outlasts a clock set back', async () => {
  const place = setUp();
  await place.reopen();
  const handed = place.ask('ask_handed00');
  place.outbox.handOver(0);
  place.ask('ask_stayed00');
  place.now += 200_000;
  await place.reopen();
  expect(place.outbox.find('ask_handed00').state).toBe('pending');
  expect(place.outbox.withdraw('ask_handed00', undefined)).toBe(false);
  expect(place.outbox.find('ask_stayed00').state).toBe('expired');

  place.now = start - 5000;
  const outbox = await place.reopen();
  expect(outbox.handOver(handed.seq)).toMatchObject([{ id: 'ask_stayed00', ageMs: 180_000 }]);
  expect(place.ask('ask_later000').seq).toBeGreaterThan(outbox.ledger.handed);
});

test('past its limit the outbox refuses and stores nothing, but still takes a cancel', async () => {
  const place = setUp({ requestBytes: 2048, fileBytes: 1024 });
  const outbox = await place.reopen();
  place.ask('ask_fits0000', { title: 'x'.repeat(1600) });
  const { size } = statSync(place.journal);
  expect(() => place.ask('ask_toomuch0')).toThrow(/limit of 2 KB of requests/);
  expect(() => outbox.assertRoomForFile(1025)).toThrow(/limit of 1 KB of files/);
  expect(statSync(place.journal).size).toBe(size);
  outbox.add({ route: 'cancel', id: 'ask_fits0000', body: '{}' });
  outbox.accept({ results: outbox.handOver(0).map(({ seq }) => ({ seq, status: 200 })) });
  expect(place.ask('ask_toomuch0').id).toBe('ask_toomuch0');
});

test("a cancel's reason counts towards the size of a batch, and towards the limit", async () => {
  const place = setUp({ requestBytes: 15 * MB, fileBytes: 0 });
  const outbox = await place.reopen();
  // JSON spells each of these with six characters.
  const reason = '\u0001'.repeat(40_000);
  const ids = Array.from({ length: 70 }, (_, at) => place.ask(`ask_cancelled${at}`).id);
  for (const id of ids.slice(1)) expect(outbox.withdraw(id, reason)).toBe(true);
  expect(() => outbox.withdraw(ids[0], reason)).toThrow('limit of 15 MB');
  expect(JSON.stringify(outbox.handOver(0)).length).toBeLessThan(linkLimits.replyBytes);
  outbox.accept({ results: [...outbox.ledger.items.keys()].map((seq) => ({ seq, status: 200 })) });
  expect(outbox.ledger.requestBytes).toBe(0);
});

test('a flood of sends leaves the journal small, and pushes no answer out', async () => {
  const place = setUp();
  const outbox = await place.reopen();
  const copy = (id, more) => ({ id, kind: 'send', state: 'sent', receipt: {}, ...more });
  outbox.accept({
    whole: [copy('ask_answered', { kind: 'ask', state: 'answered', receipt: { collectedAt: 'then' } })],
  });
  for (let at = 0; at < 400; at++) outbox.accept({ whole: [copy(`ntf_flood${at}`, { message: 'x'.repeat(50_000) })] });
  expect(statSync(place.journal).size).toBeLessThan(8 * 1024 * 1024);
  expect((await place.reopen()).find('ask_answered').state).toBe('answered');
  place.now += 31 * 86_400_000;
  expect((await place.reopen()).ledger.copies.size).toBe(0);
});

test('an outbox of format 1 opens with all that it held', async () => {
  const place = setUp();
  const outbox = await place.reopen(() => cpSync('test/fixtures/outbox-1', place.root, { recursive: true }));
  expect(place.reports).toEqual([]);
  expect(outbox.find('ask_answered')).toMatchObject({
    answer: { label: 'Yes' },
    url: 'https://hub.example/?ask=ask_answered',
  });
  expect(outbox.ledger.refusals.has('ntf_refused0')).toBe(true);
  expect(outbox.find('ask_forgotten')).toBeUndefined();
  expect(outbox.withdraw('ask_handed00', undefined)).toBe(false);
  const items = outbox.handOver(0);
  expect(items).toMatchObject([
    { id: 'ask_handed00' },
    { id: 'ask_dropped0', withdrawn: { reason: 'Moot' } },
    { id: 'fil_picture0', route: 'file' },
    { id: 'build', route: 'clear' },
  ]);
  expect(readFileSync(outbox.folder.blobPath(outbox.ledger.items.get(items[2].seq).file.blob), 'utf8')).toBe('plan\n');
});

describe('a ticket', () => {
  const ticket = { address: '[fd00::1]:8097', fingerprint: `-${'f'.repeat(41)}_`, secret: 's'.repeat(32) };
  const text = formatTicket(ticket);

  test.each([
    ['with its command', `  notify worker add laptop '${text}'\r\n`],
    ['in curly quotes', `\ufeff“${text}”`],
    ['broken over lines', text.replace(/.{17}/g, '$&\r\n  ')],
  ])('is read when pasted %s', (_how, pasted) => expect(parseTicket(pasted)).toEqual(ticket));

  test('is refused when any of its end is missing', () => {
    for (let length = 0; length < text.length; length++)
      expect(() => parseTicket(text.slice(0, length))).toThrow('whole ticket');
  });
});

test("a session's outstanding decisions are its own queued ones, whatever the others mention", async () => {
  const place = setUp();
  const outbox = await place.reopen();
  const id = 'café "7"';
  place.ask('ask_itsownone', { session: { id } });
  place.ask('ask_anotherone', { message: id, session: { id: 'other' } });
  expect(outbox.outstanding(id)).toMatchObject([{ id: 'ask_itsownone' }]);
});
