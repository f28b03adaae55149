import type { HubEvent } from '../../src/contract/event.ts';
import { outranks } from '../../src/contract/event-types.ts';
import { defaults } from '../../src/contract/limits.ts';
import type { DesktopNotice } from './notice.ts';

/** More than this at once is a backlog, even on a live feed. */
const burstLimit = 3;

/** Whether it still deserves an interruption: not if it was handled elsewhere meanwhile, or the policy skips it. */
export function isWorthShowing(event: HubEvent, nowMs: number): boolean {
  if (event.verdict?.action === 'skip' || event.clearedAt) return false;
  if (event.kind !== 'send') return event.state === 'pending';
  return !event.seenAt && !event.closedAt && !(event.expiresAt && Date.parse(event.expiresAt) < nowMs);
}

function textOf({ title, message, session }: HubEvent): string {
  const onlyNamesAgent = title === (session?.agent ?? defaults.title);
  return [onlyNamesAgent ? session?.title : title, message].filter(Boolean).join(': ') || title;
}

function noticeOf(event: HubEvent): DesktopNotice {
  const lines = [textOf(event), event.options?.join(' / '), event.state === 'pending' && event.url];
  return {
    title: event.project ?? event.title,
    body: lines.filter(Boolean).join('\n'),
    critical: event.level === 'critical',
  };
}

/** Critical leads, then a decision, then the higher level, then the newer. */
function leads(event: HubEvent, other: HubEvent): boolean {
  const rank = ({ level, state }: HubEvent): number => (level === 'critical' ? 2 : state === 'pending' ? 1 : 0);
  return rank(event) === rank(other) ? !outranks(other.level, event.level) : rank(event) > rank(other);
}

function summaryOf(events: HubEvent[]): DesktopNotice {
  const lead = events.reduce((best, event) => (leads(event, best) ? event : best));
  const projects = new Set(events.map(({ project }) => project));
  const needing = events.filter(({ needsYou }) => needsYou).length;
  const spread = projects.size > 1 ? ` from ${projects.size} projects` : '';
  const needs = needing ? `, ${needing} ${needing === 1 ? 'needs' : 'need'} you` : '';
  return {
    title: lead.project ?? lead.title,
    body: `${textOf(lead)}\n${events.length} notices${spread}${needs}`,
    critical: lead.level === 'critical',
  };
}

/** The notices for events that fell due together, oldest first. */
export function noticesFor(events: HubEvent[], isBacklog: boolean): DesktopNotice[] {
  return events.length > (isBacklog ? 1 : burstLimit) ? [summaryOf(events)] : events.map(noticeOf);
}
