import { homeAssistantUrl } from '../actions/home-assistant.ts';
import { leadsOver, twinOf } from '../actions/twin-routes.ts';
import type { Destination } from '../contract/destinations.ts';
import type { Core } from '../hub.ts';
import { iso } from '../live/present.ts';
import type { DestinationRow } from '../store/schema/deliveries.ts';
import type { Channel } from './channels/channel.ts';
import { channels } from './channels/channels.ts';
import { sentToday } from './policy.ts';

function troubleOf({ deadAt, misconfigured }: DestinationRow): keyof Channel['fixes'] {
  if (deadAt !== null) return 'dead';
  return misconfigured ? 'misconfigured' : 'failing';
}

/** What the owner can do about a destination that has a problem. */
export function fixFor(row: DestinationRow): string {
  return channels[row.channel].fixes[troubleOf(row)];
}

export function presentDestination(core: Core, row: DestinationRow, all: DestinationRow[], now: number): Destination {
  const { id, channel, name, takes, config } = row;
  const { url = homeAssistantUrl(core.store, core.config), platform, notifyAction, speaker, language } = config;
  const troubled = row.deadAt !== null || row.problem !== null;
  const well = row.acceptedAt === null ? 'untried' : 'ok';
  const twin = twinOf(row, all);
  return {
    id,
    channel,
    name,
    deviceId: row.deviceId ?? undefined,
    takes,
    role: twin && (leadsOver(row, twin) ? 'lead' : 'fallback'),
    address: url && new URL(url).origin,
    health: troubled ? troubleOf(row) : well,
    problem: row.problem ?? undefined,
    fix: troubled ? fixFor(row) : undefined,
    createdAt: iso(row.createdAt),
    acceptedAt: iso(row.acceptedAt),
    confirmedAt: iso(row.confirmedAt),
    platform,
    notifyAction,
    sentToday: channel === 'home-assistant' ? sentToday(row, now) : undefined,
    speaker,
    language,
  };
}
