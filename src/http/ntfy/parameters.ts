// The three places in which an ntfy request may put a parameter: a JSON body, the headers and the query.
import { isUtf8 } from 'node:buffer';
import { decodeWords } from 'postal-mime';
import * as z from 'zod';
import { ApiError, formatPath } from '../../contract/errors.ts';
import { limits } from '../../contract/limits.ts';
import { assertStorable } from '../../contract/parse-json.ts';
import { readBody } from '../../contract/read-body.ts';
import type { HubContext } from '../route.ts';
import { NtfyRefusal } from './refusal.ts';

/** Each is also read with `x-` before it, and by these other names, in this order. */
const aliases = {
  message: ['m'],
  title: ['t'],
  priority: ['prio', 'p'],
  tags: ['tag', 'ta'],
  click: [],
  icon: [],
  attach: ['a'],
  filename: ['file', 'f'],
  actions: ['action'],
  markdown: ['md'],
  delay: ['x-at', 'at', 'x-in', 'in'],
  'sequence-id': ['sid'],
  template: ['tpl'],
  email: ['x-e-mail', 'e-mail', 'mail', 'e'],
  call: [],
  cache: [],
  unifiedpush: ['up'],
  'poll-id': [],
} satisfies Record<string, string[]>;

export type Parameters = { [Name in keyof typeof aliases]?: string };

const spellings = Object.entries(aliases).map(([name, others]) => [name, [`x-${name}`, name, ...others]] as const);

/** RFC 9218's header, which browsers and proxies add by themselves. */
const httpPriority = /^(?:u=\d(?:,\s*(?:i|\d))?|i)$/;

/** Postgres cannot store a NUL, and ntfy leaves them out as well. */
export function tidy(text: string): string {
  return text.replaceAll('\0', '').trim();
}

/** Node hands a header over as Latin-1. curl sends UTF-8; `fetch` and Python do send Latin-1. */
function headerText(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  const text = isUtf8(bytes) ? bytes.toString() : value;
  return decodeWords(text) || text;
}

export function readParameters({ env: { incoming }, req }: HubContext): Parameters {
  const query = req.query();
  const inHeaders = (name: string): string[] =>
    (incoming.headersDistinct[name] ?? [])
      .filter((value) => name !== 'priority' || !httpPriority.test(value))
      .map(headerText);
  const entries = spellings.map(([name, names]) => {
    const given = [...names.flatMap(inHeaders), ...names.map((each) => query[each] ?? '')];
    return [name, given.map(tidy).find(Boolean)];
  });
  const parameters: Parameters = Object.fromEntries(entries);
  if (incoming.headers['content-type']?.toLowerCase() === 'text/markdown') parameters.markdown = 'true';
  if (incoming.headers['content-encoding'] === 'aes128gcm') parameters.unifiedpush = 'true';
  return parameters;
}

const text = z.string().nullish();

const jsonSchema = z.object({
  topic: text,
  message: text,
  title: text,
  priority: z.int().nullish(),
  tags: z.array(z.string()).nullish(),
  actions: z.array(z.unknown()).nullish(),
  markdown: z.boolean().nullish(),
  click: text,
  icon: text,
  attach: text,
  filename: text,
  delay: text,
  email: text,
  call: text,
  cache: text,
  sequence_id: text,
});

/** ntfy, like any Go program, reads JSON keys in any case. */
function withLowerKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key.toLowerCase(), entry]));
}

interface JsonRequest {
  topic: string;
  message: string;
  /** The body's fields, and the headers that it does not overrule. */
  parameters: Parameters;
}

/** A tool that shortens its text may cut a character in two. As in ntfy, that costs the character and not the alert. */
function mendText(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\0', '').toWellFormed() : value;
}

async function readJson({ env: { incoming } }: HubContext): Promise<unknown> {
  try {
    const body: unknown = JSON.parse(new TextDecoder().decode(await readBody(incoming, limits.bodyBytes)), mendText);
    assertStorable(body);
    return body;
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof ApiError) throw new NtfyRefusal(error.code === 'too_large' ? 'jsonTooLarge' : 'json', message);
    throw new NtfyRefusal('json', `the body is not valid JSON: ${message}`);
  }
}

export async function readJsonRequest(context: HubContext): Promise<JsonRequest> {
  const body = await readJson(context);
  const { data, error } = jsonSchema.safeParse(withLowerKeys(body));
  if (!data)
    throw new NtfyRefusal('json', `${formatPath(error.issues[0]?.path ?? []) || 'body'}: ${error.issues[0]?.message}`);
  const { topic, message, actions, sequence_id: sequenceId, ...plain } = data;
  const fields = { ...plain, actions: actions?.length && JSON.stringify(actions), 'sequence-id': sequenceId };
  const filled = Object.entries(fields)
    .map(([name, value]) => [name, tidy(String(value || ''))])
    .filter(([, value]) => value);
  return {
    topic: topic ?? '',
    message: message ?? '',
    parameters: { ...readParameters(context), ...Object.fromEntries(filled) },
  };
}
