import type { HubEvent } from '../src/contract/event.ts';
import { formatTime } from './output.ts';

/** What the sender should know when an event that was just stored will not reach a phone now. */
export function deliveryWarning({ kind, verdict, receipt }: HubEvent): string | undefined {
  if (receipt.hubAway) return "Queued in this machine's outbox: the hub is away, and collects it when it is back.";
  if (receipt.queued) return undefined;
  const inbox = kind === 'send' ? 'It is in the inbox.' : 'It can be answered in the inbox.';
  if (verdict?.action === 'hold') return `Held until ${formatTime(verdict.until)}: ${verdict.reason}. ${inbox}`;
  if (verdict?.action === 'skip') return `Not pushed: ${verdict.reason}. ${inbox}`;
  if (receipt.deliveries.length === 0) {
    return "Stored, but nothing is set up to reach a phone. Run `notify pair` on the hub's machine, then allow push in the app.";
  }
  if (receipt.deliveries.some(({ status }) => status !== 'failed' && status !== 'skipped')) return undefined;
  const reasons = receipt.deliveries.map(
    ({ channel, device, status, reason }) => `${device ?? channel}: ${reason ?? status}`,
  );
  return `Stored, but it reaches no phone (${reasons.join('; ')}). ${inbox}`;
}
