import * as z from 'zod';
import { detailFormats, type EventKind, eventKinds, type PublishRequest, purposes } from '../event.ts';
import { eventTypeNames, importances, levels } from '../event-types.ts';
import { assetReferences } from '../form-assets.ts';
import { idRule, isId } from '../ids.ts';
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

/** `timeoutSeconds` is not among them: a script may give it to every event, and a send must not be lost for that. */
const onlyOn: [keyof PublishRequest, EventKind[], advice?: string][] = [
  ['options', ['send', 'ask']],
  ['other', ['ask']],
  ['fields', ['form']],
  ['assets', ['form']],
  ['key', ['send']],
  ['dedupe', ['send']],
  ['final', ['send']],
  ['ttlSeconds', ['send'], "; a decision's life is timeoutSeconds"],
];

type Problem = [path: keyof PublishRequest | (string | number)[], message: string];

/** A hook's form holds an agent's questions word for word, and those may well quote a reference. */
function findMissingAsset({ message, fields, assets = {}, purpose }: PublishRequest): Problem | undefined {
  const missing = !purpose && assetReferences({ message, fields }).find(({ name }) => !Object.hasOwn(assets, name));
  if (!missing) return undefined;
  return [missing.path, `{{asset:${missing.name}}} names no asset; upload the file, and give its id in \`assets\``];
}

function findProblem(request: PublishRequest): Problem | undefined {
  const { id, kind, title, message, options = [] } = request;
  if (id !== undefined && !isId(id, kind)) return ['id', idRule(kind)];
  for (const [name, kinds, advice = ''] of onlyOn) {
    if (request[name] && !kinds.includes(kind)) return [name, `applies only to kind ${kinds.join(' or ')}${advice}`];
  }
  if (new Set(options).size < options.length) return ['options', 'has the same label twice'];
  if (request.reasonFor !== undefined && request.reasonFor >= options.length) return ['reasonFor', 'names no option'];
  if (kind === 'form') {
    if (!title?.trim()) return ['title', 'a form needs a title'];
    return request.fields ? findMissingAsset(request) : ['fields', 'a form needs its fields'];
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
  if (problem)
    context.issues.push({ code: 'custom', input: context.value, path: [problem[0]].flat(), message: problem[1] });
}) satisfies z.ZodType<PublishRequest>;
