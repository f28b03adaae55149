import { type HubEvent, isOpen, type Receipt } from '../src/contract/event.ts';
import { formatTime } from './format.ts';

function describeReach({ deliveries }: Receipt): string | undefined {
  if (deliveries.length === 0) {
    return "Stored, but nothing is set up to reach a phone. Turn on notifications in the app; `notify pair` on the hub's machine adds a device.";
  }
  const failed = deliveries.filter(({ status }) => status === 'failed');
  const lines = failed.map(
    ({ channel, device, reason }) => `It cannot reach ${device ?? channel}: ${reason ?? 'failed'}.`,
  );
  return lines.join('\n') || undefined;
}

function describeVerdict({ kind, verdict, closedAt, expiresAt }: HubEvent): string | undefined {
  if (!verdict || verdict.action === 'send' || closedAt) return undefined;
  const why = `${verdict.reason}. It ${kind === 'send' ? 'is' : 'can be answered'} in the inbox.`;
  if (verdict.action === 'skip') return `Not pushed: ${why}`;
  const held = `Held until ${formatTime(verdict.until)}: ${why}`;
  if (!expiresAt || expiresAt > verdict.until) return held;
  return `${held} It expires first, at ${formatTime(expiresAt)}, so it needs a longer ${kind === 'send' ? '--ttl' : '--timeout'} to be pushed.`;
}

/** What the sender should know when an event that was just stored will not reach every phone now. */
export function deliveryWarning(event: HubEvent): string | undefined {
  const { receipt } = event;
  if (!receipt.queued) return [describeReach(receipt), describeVerdict(event)].filter(Boolean).join('\n') || undefined;
  const when = receipt.hubAway ? 'is away, and collects it when it is back' : 'has not collected it yet';
  return `It is queued in this machine's outbox: the hub ${when}.`;
}

/** The same, for a publish that may have been answered with an earlier send. */
export function publishWarning(sentId: string, event: HubEvent): string | undefined {
  if (event.id === sentId) return deliveryWarning(event);
  return `Not sent again: the dedupe key matches ${event.id}, which is still within its ttl.`;
}

/** A sidecar cannot cancel what its hub already has. */
export function cancelWarning(event: HubEvent): string | undefined {
  return isOpen(event)
    ? 'The cancel is queued: the hub decides when it is back, and an answer given before then wins.'
    : undefined;
}
