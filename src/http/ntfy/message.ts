// What an ntfy request's parameters mean, before its body is read.
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { isWebUrl } from '../../contract/schemas/text.ts';
import { type NtfyAction, readActions } from './actions.ts';
import { readDelay } from './delay.ts';
import { type Parameters, tidy } from './parameters.ts';
import { NtfyRefusal } from './refusal.ts';

export interface NtfyMessage {
  topic: string;
  sequenceId?: string;
  title?: string;
  /** The message, unless the body has one. */
  text?: string;
  priority?: number;
  tags?: string[];
  click?: string;
  icon?: string;
  attach?: string;
  filename?: string;
  actions?: NtfyAction[];
  markdown: boolean;
  delaySeconds?: number;
}

export const nameRule = 'must be 1 to 64 of A-Z a-z 0-9 _ -';
const reservedTopics = 'api docs static file app metrics account settings signup login v1'.split(' ');
const priorities = [['min'], ['low'], ['default'], ['high'], ['max', 'urgent']];

export function isName(text: string): boolean {
  return /^[\w-]{1,64}$/.test(text);
}

function isTrue(text = ''): boolean {
  return /^(?:1|yes|true)$/i.test(text);
}

export function checkTopic(topic: string): string {
  if (!isName(topic)) throw new NtfyRefusal('topicInvalid', `topic: ${nameRule}`);
  if (reservedTopics.includes(topic)) throw new NtfyRefusal('topicReserved', `topic: "${topic}" is reserved`);
  return topic;
}

function refuseUnsupported({ email, call, template, unifiedpush, 'poll-id': pollId }: Parameters): void {
  const lacks = (what: string, parameter: string): string =>
    `this hub does not do ${what}, and stored nothing; send it again without ${parameter}`;
  if (email) throw new NtfyRefusal('email', lacks('e-mail', 'Email'));
  if (call) throw new NtfyRefusal('call', lacks('phone calls', 'Call'));
  if (template && !/^(?:0|no|false)$/i.test(template))
    throw new NtfyRefusal('template', lacks('templates', 'Template'));
  if (isTrue(unifiedpush)) throw new NtfyRefusal('invalid', lacks('UnifiedPush', 'UnifiedPush'));
  if (pollId) throw new NtfyRefusal('invalid', lacks('poll requests', 'Poll-ID'));
}

function readPriority(text: string): number {
  const priority = 1 + priorities.findIndex((names, at) => [String(at + 1), ...names].includes(text.toLowerCase()));
  if (priority) return priority;
  throw new NtfyRefusal('priority', `priority: must be 1 to 5, or one of ${priorities.flat().join(', ')}`);
}

function nameInUrl(url: string): string {
  return tidy(percentDecode(posix.basename(new URL(url).pathname))) || 'attachment';
}

export async function readMessage(
  topic: string,
  parameters: Parameters,
  clock: { now: number; timeZone?: string },
): Promise<NtfyMessage> {
  const { title, priority, click, icon, attach, filename, delay, cache, 'sequence-id': sequenceId } = parameters;
  checkTopic(topic);
  refuseUnsupported(parameters);
  if (sequenceId && !isName(sequenceId)) throw new NtfyRefusal('sequenceId', `sequence id: ${nameRule}`);
  if (attach && !isWebUrl(attach)) throw new NtfyRefusal('attachUrl', 'attach: must be an http or https URL');
  if (icon && !isWebUrl(icon)) throw new NtfyRefusal('iconUrl', 'icon: must be an http or https URL');
  if (click && !isWebUrl(click)) throw new NtfyRefusal('invalid', 'click: this hub opens only http and https URLs');
  if (delay && cache && !isTrue(cache)) throw new NtfyRefusal('delayWithoutCache', 'delay: needs the cache');
  const tags = parameters.tags?.split(',').map(tidy).filter(Boolean);
  const actions = readActions(parameters.actions ?? '');
  return {
    topic,
    sequenceId,
    title,
    text: parameters.message?.replaceAll('\\n', '\n'),
    priority: priority ? readPriority(priority) : undefined,
    tags: tags?.length ? tags : undefined,
    click,
    icon,
    attach,
    filename: filename ?? (attach && nameInUrl(attach)),
    actions: actions.length ? actions : undefined,
    markdown: isTrue(parameters.markdown),
    delaySeconds: delay ? await readDelay(delay, clock.now, clock.timeZone) : undefined,
  };
}
