// An ntfy message as a send, and the send as ntfy's reply.
import { customAlphabet } from 'nanoid';
import { generalSettings } from '../../actions/change-settings.ts';
import { storeFile } from '../../actions/files.ts';
import { publish } from '../../actions/publish.ts';
import { publishInSequence } from '../../actions/sequences.ts';
import type { PublishRequest } from '../../contract/event.ts';
import { importances, type Level } from '../../contract/event-types.ts';
import { typeOfFile } from '../../contract/file-types.ts';
import { idPrefixes, mintId } from '../../contract/ids.ts';
import { fitsChars, limits } from '../../contract/limits.ts';
import { assertStorable } from '../../contract/parse-json.ts';
import { check } from '../../contract/schemas/check.ts';
import { publishSchema } from '../../contract/schemas/publish.ts';
import { fileUrl } from '../file-url.ts';
import type { Call } from '../route.ts';
import { type Chunks, readNtfyBody } from './body.ts';
import { type NtfyMessage, readMessage } from './message.ts';
import type { Parameters } from './parameters.ts';

export const mintNtfyId = customAlphabet('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz', 12);

const levelOfPriority: Record<number, Level> = { 4: 'warning', 5: 'critical' };
const pictureTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

export function unixSeconds(ms: number): number {
  return Math.floor(ms / 1000);
}

/** As in ntfy's apps, the topic stands for a missing title, and tags that name an emoji lead it. */
async function headingOf({ topic, title = topic, tags }: NtfyMessage): Promise<Pick<PublishRequest, 'title' | 'tags'>> {
  if (!tags) return { title };
  const { nameToEmoji } = await import('gemoji');
  const isEmoji = (tag: string): boolean => Object.hasOwn(nameToEmoji, tag);
  const emojis = tags.filter(isEmoji).map((tag) => nameToEmoji[tag]);
  const led = `${emojis.join('')} ${title}`.trim();
  if (!fitsChars(led, limits.titleChars)) return { title, tags };
  return { title: led, tags: emojis.length < tags.length ? tags.filter((tag) => !isEmoji(tag)) : undefined };
}

async function draftSend(
  id: string,
  message: NtfyMessage,
  text: string,
  attachment: PublishRequest['attachment'],
): Promise<PublishRequest> {
  const { priority = 3 } = message;
  const request: PublishRequest = {
    id: idPrefixes.send + id,
    kind: 'send',
    ...(await headingOf(message)),
    message: text,
    project: message.topic,
    level: levelOfPriority[priority] ?? 'info',
    importance: priority === 3 ? undefined : importances[priority - 1],
    url: message.click,
    icon: message.icon,
    markdown: message.markdown || undefined,
    delaySeconds: message.delaySeconds,
    attachment,
    image: attachment && pictureTypes.includes(typeOfFile(attachment.name)) ? attachment.file : undefined,
    links: message.actions?.map((action) =>
      action.action === 'view' ? { label: action.label, url: action.url } : { label: action.label, copy: action.value },
    ),
  };
  assertStorable(request);
  return check(publishSchema, request);
}

export async function publishNtfy(call: Call, topic: string, parameters: Parameters, sent: Chunks): Promise<object> {
  const { hub, caller, context, baseUrl, now } = call;
  const { store } = hub;
  const message = await readMessage(topic, parameters, { now, timeZone: store.settings.get(generalSettings).timeZone });
  const { attach, filename, sequenceId, delaySeconds = 0 } = message;
  const body = await readNtfyBody(sent, message, context.req.header('content-type'));
  const name = body.upload?.name ?? filename;
  const attachment = name ? { name, file: attach ?? mintId('file') } : undefined;
  const text = body.text ?? (message.text?.trim() || (name ? `You received a file: ${name}` : 'triggered'));
  const id = mintNtfyId();
  // Checked first, so that a refused message leaves no file behind.
  const request = await draftSend(id, message, text, attachment);
  const stored =
    attachment &&
    body.upload &&
    (await storeFile(
      store,
      { id: attachment.file, name: attachment.name, owner: caller.id, body: body.upload.chunks },
      now,
    ));
  const event = sequenceId
    ? await publishInSequence(store, { owner: caller.id, topic, id: sequenceId }, request, now)
    : (await publish(store, caller.id, request, { now })).event;
  const expires = unixSeconds(event.expiresAt ?? now);
  return {
    id,
    sequence_id: sequenceId,
    time: unixSeconds(now + Math.round(delaySeconds * 1000)),
    expires,
    event: 'message',
    topic,
    title: message.title,
    message: text,
    priority: message.priority,
    tags: message.tags,
    click: message.click,
    icon: message.icon,
    actions: message.actions?.map((action) => ({ id: mintNtfyId(10), ...action, clear: action.clear ?? false })),
    attachment: stored
      ? {
          name,
          type: typeOfFile(stored.file.name),
          size: stored.file.size,
          expires,
          url: fileUrl(hub.signingKey, baseUrl, stored.file.id, now),
        }
      : attachment && { name, url: attach },
    content_type: message.markdown ? 'text/markdown' : undefined,
  };
}
