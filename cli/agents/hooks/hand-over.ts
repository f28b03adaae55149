import type { HubEvent } from '../../../src/contract/event.ts';
import { answerWords, markCollected } from '../../decision.ts';
import { oneLine } from '../../format.ts';
import { printJson } from '../../output.ts';
import { cancelAsk } from './decide.ts';
import type { HookSession } from './hook-session.ts';

/** Claude Code cuts a hook's text at 10,000 characters. */
const roomChars = 9000;

/** The session's own asks and forms that are pending or uncollected. Asks that a hook left behind are cancelled. */
export async function readOutstanding(session: HookSession): Promise<HubEvent[]> {
  const reply = await session.link.attempt((client, options) =>
    client.get<{ items: HubEvent[] }>(session.route('outstanding'), options),
  );
  const waitedFor = new Set([...session.notes.openAsks().values()].map(({ id }) => id));
  for (const { id, purpose, state } of reply?.items ?? []) {
    if (purpose && state === 'pending' && !waitedFor.has(id)) await cancelAsk(session, id);
  }
  return (reply?.items ?? []).filter(({ purpose }) => !purpose);
}

function introduce({ id, kind, title, message }: HubEvent): string {
  return `The user answered your ${kind} ${id} (${JSON.stringify(oneLine(kind === 'form' ? title : message, 200))})`;
}

/** Gives the agent the answers that no `notify wait` collected. Returns whether there were any. */
export async function handOver(session: HookSession, outstanding: HubEvent[]): Promise<boolean> {
  const lines: string[] = [];
  const given: HubEvent[] = [];
  let room = roomChars;
  for (const event of outstanding) {
    if (!event.answer || room < 600) continue;
    const { values } = event.answer;
    const whole = `${introduce(event)}: ${values ? JSON.stringify(values) : answerWords(event.answer)}`;
    if (whole.length <= room) given.push(event);
    // An answer that does not fit stays uncollected, and is pointed to once.
    else if (!session.notes.claim(`pointed-${event.id}`)) continue;
    const line = whole.length <= room ? whole : `${introduce(event)}. Run \`notify wait ${event.id}\` to read it.`;
    lines.push(line);
    room -= line.length + 1;
  }
  if (lines.length === 0) return false;
  const hookEventName = session.input.hook_event_name;
  await printJson({ hookSpecificOutput: { hookEventName, additionalContext: lines.join('\n') } });
  await Promise.all(given.map((event) => markCollected(session.link.client, event)));
  return true;
}
