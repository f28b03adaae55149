import * as z from 'zod';
import { eventTypeNames, levels } from '../../../src/contract/event-types.ts';
import { fieldTypes } from '../../../src/contract/schemas/form-spec.ts';

/** Leaves a call time to return within 50 s, which every known client allows. */
export const longestWaitSeconds = 45;
/** Longer than the CLI's default, since a tool's caller goes on working and collects the answer later. */
const askLifeSeconds = 3600;

/** Some models fill every optional text, with an empty one where they have nothing to say. */
const text = (description: string): z.ZodOptional<z.ZodType<string | undefined, string>> =>
  z
    .string()
    .transform((given) => given || undefined)
    .optional()
    .describe(description);
const id = z.string().describe('The id that send, ask or form returned');
const waitSeconds = z
  .number()
  .min(0)
  .default(longestWaitSeconds)
  .describe(`How long this call waits, at most ${longestWaitSeconds}. It does not shorten the question's life`);

const shared = {
  type: z.enum(eventTypeNames).optional().describe('Picks the icon and colour'),
  level: z.enum(levels).optional().describe('By default critical for the type error, warning for warn, else info'),
  url: text('An http or https link'),
  image: text('An http or https URL, or a file inside the working folder'),
  say: text('One sentence for a speaker to read aloud'),
  project: text("By default the git repository's name"),
  session: text("Your session's id, if you know it"),
};

export const sendInput = z.strictObject({
  message: z.string(),
  title: z.string().optional(),
  final: z.boolean().optional().describe("Marks the session finished: use it on a task's last notification"),
  key: text('Replaces your earlier send with this key without another buzz, as for progress'),
  dedupe: text('Sends nothing while an earlier send with this key is current'),
  ...shared,
});

export const askInput = z.strictObject({
  question: z.string().describe('One sentence that names every option'),
  options: z.array(z.string()).max(3).optional().describe('Two or three short button labels'),
  other: z.boolean().optional().describe('Also takes free text; options may then be left out'),
  title: z.string().optional(),
  timeoutSeconds: z.number().positive().default(askLifeSeconds).describe('How long it can be answered. Be generous'),
  waitSeconds,
  ...shared,
});

export const formInput = z.strictObject({
  title: z.string(),
  description: text('Markdown'),
  fields: z
    .array(z.record(z.string(), z.unknown()))
    .describe(
      `Each is {type, key, label, help?, required?, default?, placeholder?, options?, other?, min?, max?, step?, accept?}, with type one of ${fieldTypes.join(', ')}. ` +
        'Options are strings or {value, label}. The display blocks are {type: "markdown", text} and {type: "html", html}',
    ),
  assets: z
    .array(z.string())
    .max(100)
    .optional()
    .describe('Files inside the working folder, which the form uses as {{asset:BASENAME}}'),
  timeoutSeconds: z
    .number()
    .positive()
    .optional()
    .describe('How long it can be answered. By default it has no deadline'),
  waitSeconds,
  ...shared,
});

export const waitInput = z.strictObject({ id, waitSeconds });
export const cancelInput = z.strictObject({ id, reason: text('Shown to the person') });
export const statusInput = z.strictObject({ id });

export type SharedInput = z.output<z.ZodObject<typeof shared>>;
