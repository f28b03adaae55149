import { defaultGeneralSettings, type GeneralSettings } from '../contract/settings.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { patchSection, type Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';

export const generalSettings: Section<GeneralSettings> = { name: 'general', defaults: defaultGeneralSettings };

/**
 * Merges a checked patch into a section, where null puts a default back. It is in force when this returns.
 * `detail` goes to the audit trail, in place of a patch that holds a secret.
 */
export async function changeSettings<Values extends object>(
  store: Store,
  actor: Actor,
  section: Section<Values>,
  patch: object,
  now: number,
  detail = JSON.stringify(patch),
): Promise<Values> {
  await store.writer.write(async (tx) => {
    await patchSection(tx, section.name, patch);
    await recordAudit(tx, actor, { at: now, action: 'settings.change', subject: section.name, detail });
  });
  await store.settings.reload();
  return store.settings.get(section);
}
