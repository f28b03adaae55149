import { type DeliveryReceipt, type HubEvent, isOpen } from '../src/contract/event.ts';
import { answerWords } from './decision.ts';
import { formatTable, formatTime, oneLine } from './format.ts';

type Step = [name: string, at: string | undefined, detail?: string];

function deliveryStep({ status, at, channel, device, reason, dueAt }: DeliveryReceipt): Step {
  const where = device ? `${device} (${channel})` : channel;
  const next = dueAt && (status === 'held' || status === 'queued') ? `; due ${formatTime(dueAt)}` : '';
  return [status, at, `${where}${reason ? `: ${reason}` : ''}${next}`];
}

function storageSteps({ receipt }: HubEvent): Step[] {
  const away = receipt.hubAway ? '; the hub is away' : '';
  if (receipt.queued) return [['queued', receipt.storedAt, `in this machine's outbox${away}`]];
  const nowhere = receipt.deliveries.length ? '' : 'in the inbox, and pushed to no device';
  return [['stored', receipt.storedAt, nowhere], ...receipt.deliveries.map(deliveryStep)];
}

function outcomeSteps(event: HubEvent): Step[] {
  const { state, answer, cancelled, closedAt, expiresAt, receipt } = event;
  const where = receipt.answeredBy ? `on ${receipt.answeredBy}` : undefined;
  if (answer) {
    // `wait` on a send would print the label, and run no command.
    const uncollected =
      event.kind === 'send'
        ? 'no waiter has reported the tap, so its command may not have run'
        : `\`notify wait ${event.id}\` collects it`;
    return [
      ['answered', receipt.answeredAt, [where, oneLine(answerWords(answer), 200)].filter(Boolean).join(': ')],
      receipt.collectedAt
        ? ['collected', receipt.collectedAt, 'by the agent']
        : ['uncollected', undefined, uncollected],
    ];
  }
  if (cancelled) {
    const name = cancelled.by === 'person' ? 'declined' : 'cancelled';
    return [[name, closedAt, [where, cancelled.reason].filter(Boolean).join(': ')]];
  }
  if (state === 'expired') return [['expired', closedAt ?? expiresAt]];
  if (!isOpen(event)) return [];
  const waiting = receipt.waiting ? 'an agent is waiting' : 'no agent is waiting';
  return [state === 'pending' && expiresAt ? ['expires', expiresAt, waiting] : ['open', undefined, waiting]];
}

/** The text of `notify status`. */
export function describeStatus(event: HubEvent): string {
  const steps = [...storageSteps(event), ...outcomeSteps(event)];
  return [
    `${event.id} ${event.state}`,
    oneLine([event.title, event.message].filter(Boolean).join(': '), 200),
    formatTable(steps.map(([name, at, detail = '']) => ['', name, at ? formatTime(at) : '', detail])),
    ...(event.receipt.hubAway && !event.receipt.queued ? ['The hub is away; this is the last that it reported.'] : []),
  ].join('\n');
}
