import { homeAssistantUrl } from '../actions/home-assistant.ts';
import { leadsOver, twinOf } from '../actions/twin-routes.ts';
import type { Destination, Health } from '../contract/destinations.ts';
import type { Core } from '../hub.ts';
import { iso } from '../live/present.ts';
import type { DestinationRow } from '../store/schema/deliveries.ts';
import { channels } from './channels/channels.ts';
import { sentToday } from './policy.ts';

function healthOf({ deadAt, problem, misconfigured, acceptedAt }: DestinationRow): Health {
  if (deadAt !== null) return 'dead';
  if (problem !== null) return misconfigured ? 'misconfigured' : 'failing';
  return acceptedAt === null ? 'untried' : 'ok';
}

export function presentDestination(core: Core, row: DestinationRow, all: DestinationRow[], now: number): Destination {
  const { id, channel, name, takes, config } = row;
  const { url = homeAssistantUrl(core.store, core.config), platform, notifyAction, speaker, language } = config;
  const health = healthOf(row);
  const twin = twinOf(row, all);
  return {
    id,
    channel,
    name,
    deviceId: row.deviceId ?? undefined,
    takes,
    role: twin && (leadsOver(row, twin) ? 'lead' : 'fallback'),
    address: url && new URL(url).origin,
    health,
    problem: row.problem ?? undefined,
    fix: health === 'ok' || health === 'untried' ? undefined : channels[channel].fixes[health],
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
