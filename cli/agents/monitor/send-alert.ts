import { connect } from '../../client.ts';
import type { RouteChoice } from '../../desktop/choose-route.ts';
import { showNotice } from '../../desktop/show-notice.ts';
import { oneLine } from '../../format.ts';
import { draftEvent, publish } from '../../publish.ts';
import { findCaller } from '../../session.ts';
import { fingerprint } from '../fingerprint.ts';
import type { Alert, AlertKind } from './alert.ts';
import type { FollowedSession } from './followed-session.ts';

export interface Outlets {
  kinds: AlertKind[];
  bell?: boolean;
  desktop?: RouteChoice;
  push?: boolean;
}

const oncePerMs = 60_000;
const warnings: AlertKind[] = ['error', 'stall', 'ctx', 'cost', 'long'];

/** One monitor on the machine gets each alert for each outlet, and at most one a minute of a session and kind. */
function claim({ notes }: FollowedSession, alert: Alert, outlet: string): boolean {
  const latest = `alerted-${outlet}-${alert.kind}`;
  if (notes.ageMs(latest) < oncePerMs || !notes.claim(`${latest}-${fingerprint(alert.key)}`)) return false;
  notes.write(latest, true);
  return true;
}

async function push(session: FollowedSession, { kind, text }: Alert): Promise<void> {
  const { id, project, title } = session;
  const caller = findCaller({ session: id, project, agent: 'Claude Code' });
  const level = warnings.includes(kind) ? 'warning' : 'info';
  const content = {
    kind: 'send',
    message: oneLine(text, 250),
    code: `monitor.${kind}`,
    level,
    automatic: true,
  } as const;
  await publish(connect(), draftEvent(content, { ...caller, session: { ...caller.session, id, title } }));
}

/** Returns what failed. */
export async function sendAlert(session: FollowedSession, alert: Alert, outlets: Outlets): Promise<Error[]> {
  if (!outlets.kinds.includes(alert.kind)) return [];
  const sending: Promise<void>[] = [];
  if (outlets.bell && claim(session, alert, 'bell')) process.stderr.write('\x07');
  if (outlets.desktop && claim(session, alert, 'desktop')) {
    const body = [alert.text, alert.url].filter(Boolean).join('\n');
    sending.push(showNotice({ title: session.name, body }, outlets.desktop));
  }
  // An ask comes from a hook, which has put it on the hub already.
  if (outlets.push && alert.kind !== 'ask' && claim(session, alert, 'hub')) sending.push(push(session, alert));
  return (await Promise.allSettled(sending)).flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
}
