import { isSigned, sign } from './secrets.ts';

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
  const claim = `${eventId}.${holderId}.${choice}`;
  return `${buttonTokenPrefix}${claim}.${sign(key, 'button', claim)}`;
}

export function readButtonToken(key: string, token: string): Button | undefined {
  const [eventId = '', holderId = '', choice = '', ...signature] = token.slice(buttonTokenPrefix.length).split('.');
  if (!isSigned(key, 'button', `${eventId}.${holderId}.${choice}`, signature.join('.'))) return undefined;
  return { eventId, holderId, choice: choice === 'text' ? choice : Number(choice) };
}
