import { seal, unseal } from './secrets.ts';

/** The right to give one answer on one event. */
export interface Button {
  eventId: string;
  /** The device or destination that it was sent to, with which it dies. */
  holderId: string;
  /** An option's index, or free text. */
  choice: number | 'text';
}

export const buttonTokenPrefix = 'btn_';

export function mintButtonToken(key: string, { eventId, holderId, choice }: Button): string {
  return buttonTokenPrefix + seal(key, 'button', [eventId, holderId, choice]);
}

export function readButtonToken(key: string, token: string): Button | undefined {
  const [eventId, holderId, choice] = unseal(key, 'button', token.slice(buttonTokenPrefix.length)) ?? [];
  if (!eventId || !holderId) return undefined;
  return { eventId, holderId, choice: choice === 'text' ? choice : Number(choice) };
}
