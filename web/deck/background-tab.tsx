import { Layers } from 'lucide-preact';
import type { VNode } from 'preact';
import { engage } from '../conversation/engage.ts';
import { linesOf } from '../data/event-rules.ts';
import { callSession, isNotFound } from '../data/inbox.ts';
import { sessionById } from '../data/store.ts';
import { useLoad } from '../data/use-load.ts';
import { sessionName } from '../inbox/session-rules.ts';
import { Empty } from '../ui/notice.tsx';
import { eventHref, sessionHref } from '../ui/route.ts';
import type { BackgroundReport, BackgroundRow } from './tray-rules.ts';

function Row({ row: { sessionId, word, event } }: { row: BackgroundRow }): VNode {
  const session = sessionById(sessionId);
  const { error } = useLoad(session ? null : sessionId, () => callSession('GET', sessionId));
  return (
    <li class="background-row stack">
      <div class="row">
        <strong class="truncate grow">{sessionName(session ?? event.session ?? { id: sessionId })}</strong>
        <span class="tag">Background</span>
        <span class="tag" data-tone={word === 'Failed' ? 'danger' : 'accent'}>
          {word}
        </span>
      </div>
      <p class="muted small truncate">{isNotFound(error) ? 'Session no longer available' : linesOf(event).headline}</p>
      <div class="row">
        {event.state === 'pending' && (
          <a class="button small primary" href={eventHref(event)}>
            Reply
          </a>
        )}
        <a class="button small" href={sessionHref(sessionId)} onClick={() => engage({ session: sessionId })}>
          View output
        </a>
      </div>
    </li>
  );
}

export function BackgroundTab({ report }: { report: BackgroundReport }): VNode {
  if (report.rows.length + report.completedToday + report.running === 0) {
    return (
      <Empty icon={Layers} title="Nothing in the background">
        A background session notifies only if it fails or needs you. The switch is on each session's page.
      </Empty>
    );
  }
  return (
    <div class="tray-scroller">
      <ul class="list">
        {report.rows.map((row) => (
          <Row key={row.sessionId} row={row} />
        ))}
      </ul>
      <div class="background-routine">
        <p>{report.completedToday} completed OK today</p>
        <p class="muted small">{report.running} running</p>
      </div>
    </div>
  );
}
