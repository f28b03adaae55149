import type { Config } from '../config.ts';
import { ApiError } from '../contract/errors.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { deleteDestination, insertDestination, listDestinations } from '../store/queries/destinations.ts';
import { patchSection, type Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { freeName } from './free-name.ts';
import { isSigned, mintRowId, sign } from './secrets.ts';

/** `seededId` is the phone that `NOTIFY_HA_WEBHOOK_URL` stands for. It is made once, so the owner can remove it. */
const section: Section<{ webhookUrl?: string; seededId?: string }> = { name: 'home-assistant', defaults: {} };

/** The blueprint sends back every action and tag that starts with this. */
export const callbackPrefix = 'HUB_';

/** Word from Home Assistant that its automation ran, or that the phone showed a push. It can answer nothing. */
interface ReceiptClaim {
  step: 'ran' | 'shown';
  eventId: string;
  destinationId: string;
}

export function mintReceiptToken(key: string, { step, eventId, destinationId }: ReceiptClaim): string {
  const claim = `${step}.${eventId}.${destinationId}`;
  return `${callbackPrefix}${claim}.${sign(key, 'receipt', claim)}`;
}

export function readReceiptToken(key: string, token: string): ReceiptClaim | undefined {
  const [step, eventId = '', destinationId = '', ...signature] = token.slice(callbackPrefix.length).split('.');
  if (!isSigned(key, 'receipt', `${step}.${eventId}.${destinationId}`, signature.join('.'))) return undefined;
  return { step: step as ReceiptClaim['step'], eventId, destinationId };
}

export function homeAssistantUrl(store: Store, config: Config): string | undefined {
  return config.haWebhookUrl ?? store.settings.get(section).webhookUrl;
}

export async function setHomeAssistantUrl(
  store: Store,
  config: Config,
  actor: Actor,
  webhookUrl: string | null,
  now: number,
): Promise<void> {
  if (config.haWebhookUrl) {
    throw new ApiError(
      'conflict',
      'the webhook comes from NOTIFY_HA_WEBHOOK_URL; change it there, and restart the hub',
    );
  }
  await store.writer.write(async (tx) => {
    await patchSection(tx, section.name, { webhookUrl });
    const detail = webhookUrl === null ? 'no webhook' : `a webhook at ${new URL(webhookUrl).origin}`;
    await recordAudit(tx, actor, { at: now, action: 'settings.change', subject: section.name, detail });
  });
  await store.settings.reload();
}

/** The variable alone means one Android phone, which goes again with the last webhook URL. */
export async function seedHomeAssistant(store: Store, config: Config, now: number): Promise<void> {
  const { seededId } = store.settings.get(section);
  if (seededId ? homeAssistantUrl(store, config) : !config.haWebhookUrl) return;
  await store.writer.write(async (tx) => {
    if (seededId) {
      await deleteDestination(tx, seededId);
      return patchSection(tx, section.name, { seededId: null });
    }
    const others = await listDestinations(tx.db);
    if (others.some(({ channel }) => channel === 'home-assistant')) return;
    const id = mintRowId('dst_');
    const name = freeName('Home Assistant', others);
    await insertDestination(tx, {
      id,
      channel: 'home-assistant',
      name,
      config: { platform: 'android' },
      createdAt: now,
    });
    await patchSection(tx, section.name, { seededId: id });
  });
  await store.settings.reload();
}
