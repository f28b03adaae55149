import type { Config } from '../config.ts';
import { ApiError } from '../contract/errors.ts';
import type { Actor } from '../store/queries/audit.ts';
import { deleteDestination, insertDestination, listDestinations } from '../store/queries/destinations.ts';
import { patchSection, type Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { changeSettings } from './change-settings.ts';
import { freeName } from './free-name.ts';
import { mintRowId } from './secrets.ts';

/** `seededId` is the phone that `NOTIFY_HA_WEBHOOK_URL` stands for. It is made once, so the owner can remove it. */
const section: Section<{ webhookUrl?: string; seededId?: string }> = { name: 'home-assistant', defaults: {} };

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
  const detail = webhookUrl === null ? 'no webhook' : `a webhook at ${new URL(webhookUrl).origin}`;
  await changeSettings(store, actor, section, { webhookUrl }, now, detail);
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
