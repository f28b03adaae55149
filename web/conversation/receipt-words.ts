import {
  type ChannelName,
  type DeliveryReceipt,
  type DeliveryStatus,
  type HubEvent,
  isOpen,
} from '../../src/contract/event.ts';

export interface ReceiptStep {
  text: string;
  reason?: string;
  at?: string;
  /** When a held or failed delivery is tried next. */
  dueAt?: string;
  status: 'done' | 'waiting' | 'failed' | 'skipped';
}

const channelWords: Record<ChannelName, string> = {
  webpush: 'Web Push',
  'home-assistant': 'Home Assistant',
  speech: 'Speech',
  webhook: 'Webhook',
  slack: 'Slack',
};

const deliveryWords: Record<DeliveryStatus, [words: string, status: ReceiptStep['status']]> = {
  shown: ['Shown on', 'done'],
  accepted: ['Accepted for', 'done'],
  failed: ['Failed for', 'failed'],
  held: ['Held for', 'waiting'],
  queued: ['Queued for', 'waiting'],
  skipped: ['Not sent to', 'skipped'],
};

function deliveryStep({ channel, device, status, reason, at, dueAt }: DeliveryReceipt): ReceiptStep {
  const [words, stepStatus] = deliveryWords[status];
  const route = channelWords[channel];
  const target = !device || device === route ? route : `${device} (${route})`;
  return { text: `${words} ${target}`, reason, at, dueAt, status: stepStatus };
}

/** How an event stopped taking an answer, or undefined if it has not, or never took one. */
export function outcomeWords({ state, answer, cancelled, seenAt }: HubEvent): string | undefined {
  if (answer) {
    const given = answer.label ?? answer.text?.slice(0, 80);
    return given ? `Answered: ${given}` : 'Answered';
  }
  if (state === 'expired') return seenAt ? 'Expired' : 'Missed';
  if (state === 'cancelled') return cancelled?.by === 'person' ? 'Declined' : 'Withdrawn';
  return undefined;
}

/** The whole path of an event, in order: stored, each delivery, its closing, collected. */
export function receiptSteps(event: HubEvent): ReceiptStep[] {
  const { storedAt, deliveries, answeredAt, answeredBy, collectedAt } = event.receipt;
  const steps: ReceiptStep[] = [{ text: 'Stored', at: storedAt, status: 'done' }, ...deliveries.map(deliveryStep)];
  const where = answeredBy ? ` on ${answeredBy}` : '';
  if (event.answer) {
    steps.push(
      { text: `Answered${where}`, at: answeredAt, status: 'done' },
      collectedAt
        ? { text: 'Collected by the agent', at: collectedAt, status: 'done' }
        : { text: 'Not yet collected by the agent', status: 'waiting' },
    );
  } else if (isOpen(event)) {
    steps.push({ text: 'Not yet answered', status: 'waiting' });
  } else if (event.kind !== 'send') {
    const text = event.state === 'expired' ? 'Expired' : `${outcomeWords(event)}${where}`;
    steps.push({ text, at: event.closedAt, status: 'skipped' });
  }
  return steps;
}

/** The furthest that an event has come, in a few words. */
export function receiptSummary({ receipt, answer }: HubEvent): string {
  if (answer) return receipt.collectedAt ? 'Collected' : 'Answered, not yet collected';
  const order = Object.keys(deliveryWords);
  const [best] = receipt.deliveries.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  if (!best) return 'Stored, not pushed';
  const failed = receipt.deliveries.filter((delivery) => delivery !== best && delivery.status === 'failed').length;
  return `${deliveryWords[best.status][0]} ${best.device ?? channelWords[best.channel]}${failed ? `, ${failed} failed` : ''}`;
}
