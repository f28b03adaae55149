import { seal, unseal } from './secrets.ts';

/** The blueprint sends back every action and tag that starts with this. */
export const callbackPrefix = 'HUB_';

/** Word from Home Assistant that its automation ran, or that the phone showed a push. It can answer nothing. */
interface ReceiptClaim {
  step: 'ran' | 'shown';
  eventId: string;
  destinationId: string;
}

export function mintReceiptToken(key: string, { step, eventId, destinationId }: ReceiptClaim): string {
  return callbackPrefix + seal(key, 'receipt', [step, eventId, destinationId]);
}

export function readReceiptToken(key: string, token: string): ReceiptClaim | undefined {
  const [step, eventId, destinationId] = unseal(key, 'receipt', token.slice(callbackPrefix.length)) ?? [];
  return eventId && destinationId ? { step: step as ReceiptClaim['step'], eventId, destinationId } : undefined;
}
