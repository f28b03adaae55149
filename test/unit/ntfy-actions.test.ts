import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readActions } from '../../src/http/ntfy/actions.ts';
import { NtfyRefusal } from '../../src/http/ntfy/refusal.ts';
import { seeded } from '../support/fuzz.ts';

test('any text in quotes comes back as it was', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => each.trim() && !each.endsWith('\\'));
  fc.assert(
    fc.property(text, text, fc.constantFrom('"', "'"), (label, value, quote) => {
      const quoted = (each) => quote + each.replaceAll(quote, `\\${quote}`) + quote;
      expect(readActions(`copy, ${quoted(label)}, value=${quoted(value)}`)).toEqual([{ action: 'copy', label, value }]);
    }),
    seeded(300),
  );
});

test('any text is read or refused', () => {
  const pieces = fc.constantFrom('view', 'copy', 'label=', 'clear=', 'https://a.example', ...',;"\'\\= \n[]{}x');
  const text = fc.oneof(
    fc.array(pieces, { size: 'medium' }).map((parts) => parts.join('').trim()),
    fc.array(fc.jsonValue()).map((list) => JSON.stringify(list)),
  );
  fc.assert(
    fc.property(text, (each) => {
      try {
        expect(readActions(each).length).toBeLessThanOrEqual(3);
      } catch (error) {
        expect(error).toBeInstanceOf(NtfyRefusal);
      }
    }),
    seeded(2000),
  );
});

test.each(['a', ' ', '\\"', 'label=a,', '"', ';'])('a long run of %j is refused', (piece) => {
  expect(() => readActions(`view,"${piece.repeat(200_000)}x`)).toThrow(NtfyRefusal);
});
