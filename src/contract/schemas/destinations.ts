import * as z from 'zod';
import { phonePlatforms, takings } from '../destinations.ts';
import { languageSchema as language } from './settings.ts';
import { chars, nameSchema, webUrl } from './text.ts';

const url = z.string().trim().pipe(webUrl);
const takes = z.enum(takings);
const platform = z.enum(phonePlatforms);
const deviceId = chars(64);
const notifyAction = z
  .string()
  .trim()
  .regex(/^notify\.[a-z\d_]{1,100}$/, 'must be an action, as in notify.mobile_app_pixel');
const speaker = z
  .string()
  .trim()
  .regex(/^(media_player|assist_satellite)\.[a-z\d_]{1,100}$/, 'must be an entity, as in media_player.desk');
const common = { name: nameSchema, takes: takes.optional() };

export const newDestinationSchema = z.discriminatedUnion('channel', [
  z.strictObject({
    ...common,
    channel: z.literal('home-assistant'),
    platform,
    notifyAction: notifyAction.optional(),
    deviceId: deviceId.optional(),
  }),
  z.strictObject({ ...common, channel: z.literal('speech'), speaker, language }),
  z.strictObject({ ...common, channel: z.enum(['webhook', 'slack']), url }),
]);

export const destinationPatchSchema = z
  .strictObject({
    ...common,
    deviceId: deviceId.nullable(),
    role: z.enum(['lead', 'fallback']),
    platform,
    notifyAction: notifyAction.nullable(),
    speaker,
    language,
    url,
  })
  .partial();

export const homeAssistantPatchSchema = z.strictObject({ webhookUrl: url.nullable() });
