import * as z from 'zod';
import { detailFormats, type EventKind, eventKinds, type PublishRequest, purposes } from '../event.ts';
import { eventTypeNames, importances, levels } from '../event-types.ts';
import { idPrefixes, isId } from '../ids.ts';
import { limits } from '../limits.ts';
import { fieldsSchema } from './form-spec.ts';
import { delaySchema, noticeParamsSchema, sessionRefSchema } from './session.ts';
import { bytes, chars, filled, idOf, isWebUrl, seconds, shortText, webUrl } from './text.ts';

const label = filled(chars(limits.labelChars));
const flag = z.boolean().optional();
const urlOrFile = chars(limits.urlChars).refine(
  (text) => isWebUrl(text) || isId(text, 'file'),
  'must be an http or https URL, or a file id',
);

/** The order of these properties is part of the stored digest: add new ones at the end. */
const shape = z.strictObject({
  id: z.string().optional(),
  kind: z.enum(eventKinds),
  title: shortText.optional(),
  message: bytes(limits.messageBytes).optional(),
  options: z.array(label).max(3, 'has more than 3 labels; use a form for more').optional(),
  other: flag,
  reasonFor: z.int().min(0).max(2).optional(),
  purpose: z.enum(purposes).optional(),
  detail: z.strictObject({ format: z.enum(detailFormats), text: bytes(limits.detailBytes) }).optional(),
  shared: bytes(limits.messageBytes).optional(),
  fields: fieldsSchema.optional(),
  assets: z.record(filled(shortText), idOf('file')).optional(),
  image: urlOrFile.optional(),
  attachment: z.strictObject({ name: filled(shortText), file: urlOrFile }).optional(),
  url: webUrl.optional(),
  type: z.enum(eventTypeNames).optional(),
  level: z.enum(levels).optional(),
  code: filled(chars(100)).optional(),
  params: noticeParamsSchema.optional(),
  selfHealing: flag,
  timeoutSeconds: seconds.optional(),
  ttlSeconds: seconds.optional(),
  delaySeconds: delaySchema.optional(),
  key: filled(shortText).optional(),
  dedupe: filled(shortText).optional(),
  cost: shortText.optional(),
  say: chars(1000).optional(),
  channel: filled(chars(limits.nameChars)).optional(),
  importance: z.enum(importances).optional(),
  vibration: z
    .string()
    .regex(/^\d{1,5}( *, *\d{1,5}){0,31}$/, 'must be milliseconds off and on, as in "0, 200, 100, 200"')
    .optional(),
  final: flag,
  automatic: flag,
  quiet: flag,
  markdown: flag,
  tags: z.array(shortText).max(64).optional(),
  links: z
    .array(z.union([z.strictObject({ label, url: webUrl }), z.strictObject({ label, copy: chars(limits.urlChars) })]))
    .max(3)
    .optional(),
  icon: webUrl.optional(),
  project: shortText.optional(),
  host: shortText.optional(),
  session: sessionRefSchema.optional(),
});

const onlyOn: [keyof PublishRequest, EventKind[]][] = [
  ['options', ['send', 'ask']],
  ['other', ['ask']],
  ['fields', ['form']],
  ['assets', ['form']],
  ['key', ['send']],
  ['dedupe', ['send']],
  ['final', ['send']],
  ['ttlSeconds', ['send']],
];

type Problem = [path: keyof PublishRequest, message: string];

function findProblem(request: PublishRequest): Problem | undefined {
  const { id, kind, title, message, options = [] } = request;
  if (id !== undefined && !isId(id, kind)) return ['id', `must be ${idPrefixes[kind]} and 8 to 64 of A-Z a-z 0-9 _ -`];
  for (const [name, kinds] of onlyOn) {
    if (request[name] && !kinds.includes(kind)) return [name, `applies only to kind ${kinds.join(' or ')}`];
  }
  if (new Set(options).size < options.length) return ['options', 'has the same label twice'];
  if (request.reasonFor !== undefined && request.reasonFor >= options.length) return ['reasonFor', 'names no option'];
  if (kind === 'form') {
    if (!title?.trim()) return ['title', 'a form needs a title'];
    return request.fields ? undefined : ['fields', 'a form needs its fields'];
  }
  if (!message?.trim() && !(request.params && request.code))
    return ['message', kind === 'ask' ? 'an ask needs a question' : 'is empty'];
  if (kind === 'ask' && !request.other && options.length < 2) {
    return ['options', 'an ask needs 2 or 3 labels, unless `other` allows free text'];
  }
  return undefined;
}

export const publishSchema = shape.check((context) => {
  const problem = findProblem(context.value);
  if (problem) context.issues.push({ code: 'custom', input: context.value, path: [problem[0]], message: problem[1] });
}) satisfies z.ZodType<PublishRequest>;
