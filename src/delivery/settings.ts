import { generalSettings } from '../actions/change-settings.ts';
import { defaultPolicy, type PolicySettings } from '../contract/policy.ts';
import type { PresenceRow } from '../store/schema/deliveries.ts';
import type { Section } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import type { Circumstances } from './policy.ts';

export const policySettings: Section<PolicySettings> = { name: 'policy', defaults: defaultPolicy };

export function circumstancesOf({ settings }: Store, presences: PresenceRow[], now: number): Circumstances {
  return { policy: settings.get(policySettings), timeZone: settings.get(generalSettings).timeZone, presences, now };
}
