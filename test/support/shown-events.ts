export const noon = Date.parse('2026-03-10T12:00:00Z');

let seq = 0;

/** An event as the API shows it, stored at noon. */
export function shownEvent(fields = {}) {
  seq++;
  const createdAt = new Date(noon).toISOString();
  const receipt = { storedAt: createdAt, deliveries: [] };
  return {
    id: `ntf_${seq}`,
    kind: 'send',
    state: 'sent',
    seq,
    title: 'Title',
    message: '',
    level: 'info',
    needsYou: false,
    createdAt,
    receipt,
    ...fields,
  };
}

export function shownAsk(fields = {}) {
  return shownEvent({ kind: 'ask', state: 'pending', options: ['Yes', 'No'], needsYou: true, ...fields });
}

export function shownSession(id: string, fields = {}) {
  const at = new Date(noon).toISOString();
  return { id, state: 'running', startedAt: at, stateAt: at, lastActivityAt: at, ...fields };
}
