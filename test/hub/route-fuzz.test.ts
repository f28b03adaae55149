import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as z from 'zod';
import { routeTable } from '../../src/http/route-table.ts';
import { ok } from '../support/api.ts';
import { seeded } from '../support/fuzz.ts';
import { startTestHub } from '../support/hub.ts';

const { seed, numRuns: runs } = seeded(25);

let hub: Awaited<ReturnType<typeof startTestHub>>;
let phone: Awaited<ReturnType<typeof hub.pair>>;
let ids: string[];

beforeAll(async () => {
  hub = await startTestHub({ NOTIFY_RATE_LIMIT: '0' });
  phone = await hub.pair();
  const fields = [
    { key: 'a', type: 'text', label: 'A' },
    { key: 'b', type: 'file', label: 'B' },
  ];
  const form = await ok(hub.agent.post('/api/events', { kind: 'form', title: 'Form', fields }));
  ids = [
    form.id,
    (await hub.ask({ other: true, session: { id: 'known' } })).id,
    (await hub.send()).id,
    'known',
    'fil_12345678',
  ];
});
afterAll(() => hub.stop());

// None of these texts is a URL, so whatever the hub is told to store, it calls nobody.
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(
    '',
    ' ',
    'a',
    'b',
    'known',
    '\0',
    '\ud800',
    '__proto__',
    'constructor',
    "'; --",
    '\\',
    '1e400',
    '-1',
    '9'.repeat(15),
    'x'.repeat(250),
    '🚀'.repeat(250),
  ),
);
const number = fc.oneof(
  fc.nat(3),
  fc.double({ noNaN: true }),
  fc.constantFrom(0.5, 1e-9, 2 ** 31, 2 ** 53 - 1, 8.64e15, -1),
);
const anything = fc.oneof(text, number, fc.jsonValue({ maxDepth: 2 }));

/** Mostly the shape that a route asks for, so that requests get past its schema. */
function shaped(schema, depth = 0) {
  if (!schema || depth > 5) return anything;
  const variants = schema.anyOf ?? schema.oneOf;
  const inner = (child) => shaped(child, depth + 1);
  const properties = Object.entries(schema.properties ?? {});
  const byType = {
    string: () => text,
    number: () => number,
    integer: () => number,
    boolean: () => fc.boolean(),
    array: () => fc.array(inner(schema.items), { maxLength: 3 }),
    object: () =>
      properties.length === 0
        ? fc.dictionary(text, anything, { maxKeys: 2 })
        : fc.subarray(properties, { maxLength: Math.min(3, properties.length) }).chain((some) => {
            const chosen = properties.filter(
              (entry) => some.includes(entry) || [...(schema.required ?? []), 'message'].includes(entry[0]),
            );
            return fc.record(Object.fromEntries(chosen.map(([name, child]) => [name, inner(child)])));
          }),
  };
  const listed = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  const fitting = listed
    ? fc.constantFrom(...listed)
    : variants
      ? fc.oneof(...variants.map(inner))
      : (byType[schema.type]?.() ?? anything);
  return fc.oneof({ arbitrary: fitting, weight: 15 }, anything);
}

const jsonSchemaOf = (schema) => schema && z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const encode = (value) =>
  encodeURIComponent((typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed());
const ownRoutes = routeTable.filter(
  ({ method, path }) => path.startsWith('/api/') && (method !== 'GET' || path.includes(':')),
);
const queried = routeTable.filter((route) => route.query && !ownRoutes.includes(route));

test.each([...ownRoutes, ...queried])(
  '$method $path never fails or hangs',
  async ({ method, path, who, body, query }) => {
    const client = who.includes('agent') ? hub.agent : who.includes('device') || who === 'anyone' ? phone : hub.admin;
    const requests = fc.record({
      id: fc.oneof(fc.constantFrom(...ids), text),
      sent: method === 'GET' ? fc.constant(undefined) : shaped(jsonSchemaOf(body)),
      asked: query ? shaped(jsonSchemaOf(query)) : fc.constant({}),
    });
    const neverFails = fc.asyncProperty(requests, async ({ id, sent, asked }) => {
      const search = Object.entries({ ...asked, timeout: 0 }).map(
        ([name, value]) => `${encode(name)}=${encode(value)}`,
      );
      const response = await fetch(`${hub.url}${path.replace(':id', () => encode(id))}?${search.join('&')}`, {
        method,
        headers: client.headers,
        body: JSON.stringify(sent),
        signal: AbortSignal.timeout(20_000),
      });
      await response.body?.cancel();
      expect(response.status).toBeLessThan(500);
    });
    await fc.assert(neverFails, { numRuns: body || query ? runs : Math.ceil(runs / 5), seed });
  },
);
