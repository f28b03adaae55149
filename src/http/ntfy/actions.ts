// ntfy's action buttons, in both of its notations: a JSON array, and `view, Label, URL; copy, "A, b", value=…`.
import * as z from 'zod';
import { limits } from '../../contract/limits.ts';
import { chars, filled, webUrl } from '../../contract/schemas/text.ts';
import { NtfyRefusal } from './refusal.ts';

const common = {
  label: filled(chars(limits.labelChars)),
  clear: z.union([z.boolean(), z.stringbool({ truthy: ['true', 'yes', '1'], falsy: ['false', 'no', '0'] })]).nullish(),
};

const actionSchema = z.discriminatedUnion(
  'action',
  [
    z.object({ action: z.literal('view'), ...common, url: webUrl }),
    z.object({ action: z.literal('copy'), ...common, value: filled(chars(limits.urlChars)) }),
  ],
  'must be view or copy',
);

export type NtfyAction = z.output<typeof actionSchema>;

const maxActions = 3;
const knownKey = /^(?:action|label|url|value|clear|method|body|intent|(?:headers|extras)\..+)$/;
const term = /\s*(?:([-.\w]+)\s*=\s*)?(?:"((?:\\"|[^"])*)"\s*|'((?:\\'|[^'])*)'\s*|([^,;]*))([,;]|$)/y;

function refuse(problem: string): NtfyRefusal {
  return new NtfyRefusal('actions', `actions: ${problem}`);
}

function positionalKey(position: number, fields: Map<string, string>): string | undefined {
  return ['action', 'label', fields.get('action')?.toLowerCase() === 'copy' ? 'value' : 'url'][position];
}

function readShortForm(text: string): object[] {
  const actions: object[] = [];
  let fields = new Map<string, string>();
  let position = 0;
  term.lastIndex = 0;
  while (actions.length <= maxActions && (position > 0 || term.lastIndex < text.length)) {
    const [, name, double, single, bare = '', separator] = term.exec(text) ?? [];
    if (/^["']/.test(bare)) throw refuse(`${bare} must end with its closing quote`);
    const value = double?.replaceAll('\\"', '"') ?? single?.replaceAll("\\'", "'") ?? bare.trim();
    const key = name ?? positionalKey(position, fields);
    if (!key) throw refuse(`"${value}" is one term too many; put quotes around a value with a comma or semicolon`);
    if (!knownKey.test(key)) throw refuse(`the key "${key}" is unknown`);
    fields.set(key, value);
    position++;
    if (separator === ',') continue;
    actions.push(Object.fromEntries(fields));
    fields = new Map();
    position = 0;
  }
  return actions;
}

function readJsonForm(text: string): unknown[] {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuse(`not valid JSON: ${(error as Error).message}`);
  }
}

function checkAction(given: unknown, at: number): NtfyAction {
  const action = z.object({ action: z.string().toLowerCase() }).safeParse(given).data?.action;
  if (action === 'http' || action === 'broadcast') {
    throw refuse(`this hub does not do ${action} actions; use view or copy, or \`notify ask\` to get an answer back`);
  }
  const { data, error } = actionSchema.safeParse({ ...(given as object), action });
  if (data) return data;
  const [issue] = error.issues;
  const problem = issue?.code === 'invalid_type' ? 'is required, as text' : issue?.message;
  throw refuse(
    `${issue?.path.join('.')} of action ${at + 1} ${issue?.path[0] === 'clear' ? 'must be true or false' : problem}`,
  );
}

/** `text` is trimmed. */
export function readActions(text: string): NtfyAction[] {
  const given = text.startsWith('[') ? readJsonForm(text) : readShortForm(text);
  if (given.length > maxActions) throw refuse(`there are more than the limit of ${maxActions}`);
  return given.map(checkAction);
}
