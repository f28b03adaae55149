import { signal } from '@preact/signals';
import { ArrowUp, BellOff, ChevronDown, X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { EventRow } from '../conversation/event-row.tsx';
import { online } from '../data/connection.ts';
import { isClearable } from '../data/event-rules.ts';
import { historyEnd, loadHistory, needingYou } from '../data/inbox.ts';
import { allEvents, sessionById } from '../data/store.ts';
import { sessionName } from '../inbox/session-rules.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Empty } from '../ui/notice.tsx';
import { clearWithUndo, trayActivity } from './clearing.ts';
import { type TrayGroup, type TrayRow, trayRows } from './tray-rules.ts';
import { useSwipe } from './use-drag.ts';
import { useWindowing } from './use-windowing.ts';

const collapsedGroups = signal<ReadonlySet<string>>(new Set());
const remPx = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

/** As in the style sheets. */
function heightOf(row: TrayRow): number {
  return ('event' in row ? 3.75 : 2.75) * remPx;
}

function GroupHead({ group }: { group: TrayGroup }): VNode {
  const { session, project } = group.events[0];
  const name = session ? sessionName(sessionById(session.id) ?? session) : (project ?? 'Other');

  function toggle(): void {
    const keys = new Set(collapsedGroups.value);
    if (!keys.delete(group.key)) keys.add(group.key);
    collapsedGroups.value = keys;
  }

  return (
    <button type="button" class="tray-head" aria-expanded={!group.collapsed} onClick={toggle}>
      <ChevronDown size={14} />
      <span class="truncate">{name}</span>
      <span class="muted truncate grow">{session && project}</span>
      <span class="muted">{group.unread ? `${group.unread} unread` : group.events.length}</span>
    </button>
  );
}

function DismissibleRow({ event }: { event: HubEvent }): VNode {
  const dismiss = (): void => clearWithUndo({ ids: [event.id] }, 'Dismissed');
  const swipe = useSwipe(dismiss);

  function onKeyDown(key: KeyboardEvent): void {
    if (key.key !== 'x' || key.metaKey || key.ctrlKey) return;
    const item = (key.currentTarget as HTMLElement).parentElement;
    (item?.nextElementSibling ?? item?.previousElementSibling)?.querySelector<HTMLElement>('a, button')?.focus();
    dismiss();
  }

  return (
    <div class="tray-swipe" {...(online.value && { ...swipe, onKeyDown })}>
      <EventRow event={event} grouped>
        <IconButton small needsHub label="Dismiss" icon={X} onClick={dismiss} />
      </EventRow>
    </div>
  );
}

function Row({ row }: { row: TrayRow }): VNode {
  if ('needs' in row) return <h3 class="tray-head tray-needs">Needs attention ({row.needs})</h3>;
  if ('group' in row) return <GroupHead group={row.group} />;
  const { event } = row;
  return isClearable(event) ? <DismissibleRow event={event} /> : <EventRow event={event} grouped={!event.needsYou} />;
}

export function TrayList(): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  // Away from the top, what is newer than this waits behind the pill, so that no row moves under the finger.
  const [frozenSeq, setFrozenSeq] = useState(Infinity);
  const [needing, others, collapsed] = [needingYou.value, trayActivity.value, collapsedGroups.value];
  const { rows, waiting } = useMemo(() => {
    const isOld = ({ seq }: HubEvent): boolean => seq <= frozenSeq;
    const [oldNeeding, oldOthers] = [needing.filter(isOld), others.filter(isOld)];
    return {
      rows: trayRows(oldNeeding, oldOthers, collapsed),
      waiting: needing.length + others.length - oldNeeding.length - oldOthers.length,
    };
  }, [needing, others, collapsed, frozenSeq]);
  const windowing = useWindowing(scroller, rows, heightOf);
  const { next } = historyEnd.value;

  function onScroll(): void {
    if ((scroller.current?.scrollTop ?? 0) <= 0) setFrozenSeq(Infinity);
    else if (frozenSeq === Infinity) setFrozenSeq(allEvents.peek()[0]?.seq ?? 0);
  }

  return (
    <>
      {waiting > 0 && (
        <Button
          small
          variant="primary"
          class="tray-pill"
          icon={ArrowUp}
          onClick={() => scroller.current?.scrollTo(0, 0)}
        >
          {waiting} new
        </Button>
      )}
      <div class="tray-scroller" ref={scroller} onScroll={onScroll}>
        <ul class="list tray-rows" style={{ height: `${windowing.getTotalSize()}px` }}>
          {windowing.getVirtualItems().map(({ key, index, start }) => (
            <li key={key} style={{ top: `${start}px` }} aria-posinset={index + 1} aria-setsize={rows.length}>
              <Row row={rows[index] as TrayRow} />
            </li>
          ))}
        </ul>
        {next && (
          <Button needsHub variant="quiet" class="tray-more" onClick={() => loadHistory(next)}>
            Load more
          </Button>
        )}
        {rows.length === 0 && !next && <Empty icon={BellOff} title="No notifications" />}
      </div>
    </>
  );
}
