import fc from 'fast-check';

/** The same cases at every run, unless FUZZ_SEED or FUZZ_RUNS asks for others or more. */
export function seeded(runs = 100) {
  return { seed: Number(process.env.FUZZ_SEED ?? 2027), numRuns: Number(process.env.FUZZ_RUNS ?? runs) };
}

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, true, -1, 0.5, 1e308, '', 'constructor', '\0', '\ud800', 'x'.repeat(3000)),
  fc.constantFrom([], [null], {}, { toString: null }, [{ toString: null }]),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(value: unknown): string[][] {
  const entries = value && typeof value === 'object' ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) => [[key], ...placesIn(item).map((place) => [key, ...place])]);
}

function replaced(value, [key, ...rest]: string[], by: unknown) {
  if (key === undefined) return by;
  if (!value || typeof value !== 'object') return value;
  return Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: replaced(value[key], rest, by) });
}

/** JSON text of the sample with a few values, at any depth, left out or replaced by anything. */
export function damagedJson(sample: object) {
  const change = fc.tuple(fc.constantFrom(...placesIn(sample)), oddValue);
  return fc
    .array(change, { minLength: 1, maxLength: 3 })
    .map((changes) => JSON.stringify(changes.reduce((value, [place, by]) => replaced(value, place, by), sample)));
}

/** The text with a stretch of it replaced by a piece of JSON's syntax, or by anything. */
export function garbled(text: string) {
  const piece = fc.oneof(fc.constantFrom(...'{}[]",:\\\n', '//', '/*', '1e999'), fc.string({ unit: 'binary' }));
  return fc
    .tuple(fc.nat(text.length), fc.nat(8), piece)
    .map(([at, length, by]) => text.slice(0, at) + by + text.slice(at + length));
}
