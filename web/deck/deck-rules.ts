import type { HubEvent } from '../../src/contract/event.ts';

const toastLifeMs = 4000;
/** An event that took longer than this to get here was stored while the page was away. */
const backlogAgeMs = 15_000;
const summaryId = 'summary';

export interface Toast {
  /** The event's id, or `summaryId`. */
  id: string;
  /** It needs you, so it comes first and never times out. */
  pinned: boolean;
  leftMs: number;
  /** The end of the policy's hold on it. */
  notBeforeMs?: number;
  /** What a summary stands for: how many events, and the ids of those that needed you. */
  backlog?: { count: number; needing: string[] };
}

type EventOf = (id: string) => HubEvent | undefined;

/** Adds the events that should interrupt. A backlog becomes one summary. */
export function admit(deck: readonly Toast[], events: readonly HubEvent[], nowMs: number, quiet: boolean): Toast[] {
  const earlier = deck.find(({ id }) => id === summaryId)?.backlog;
  const backlog = { count: 0, needing: [...(earlier?.needing ?? [])] };
  const added: Toast[] = [];

  for (const { id, needsYou, verdict, seenAt, clearedAt, closedAt, createdAt } of events) {
    const held = verdict?.action === 'hold' ? Date.parse(verdict.until) : undefined;
    if (seenAt || clearedAt || closedAt || verdict?.action === 'skip') continue;
    if (!needsYou && (quiet || held)) continue;
    if (nowMs - (held ?? Date.parse(createdAt)) > backlogAgeMs) {
      backlog.count++;
      if (needsYou) backlog.needing.push(id);
    } else added.push({ id, pinned: needsYou, leftMs: toastLifeMs, notBeforeMs: held });
  }
  if (backlog.count === 0) return [...deck, ...added];

  backlog.count += earlier?.count ?? 0;
  const summary = { id: summaryId, pinned: backlog.needing.length > 0, leftMs: 2 * toastLifeMs, backlog };
  return [...deck.filter(({ id }) => id !== summaryId), ...added, summary];
}

/** Time passes for the toasts over the cap too, so that a burst does not trickle past for minutes. */
export function age(deck: readonly Toast[], elapsedMs: number): Toast[] {
  return deck
    .map((toast) => (toast.pinned ? toast : { ...toast, leftMs: toast.leftMs - elapsedMs }))
    .filter((toast) => toast.leftMs > 0);
}

/** The events that it is on the screen for. A summary of mere news is there for itself. */
export function reasonsFor({ id, pinned, backlog }: Toast): string[] {
  return backlog && pinned ? backlog.needing : [id];
}

/** Whether it has been dealt with, here or on another device. */
export function isSettled(toast: Toast, eventOf: EventOf): boolean {
  if (toast.pinned) return !reasonsFor(toast).some((id) => eventOf(id)?.needsYou);
  const event = eventOf(toast.id);
  return !toast.backlog && (!event || Boolean(event.clearedAt ?? event.seenAt ?? event.closedAt));
}

/** What needs you, longest waiting first; then the rest, newest first. */
export function inOrder(deck: readonly Toast[]): Toast[] {
  return [...deck.filter(({ pinned }) => pinned), ...deck.filter(({ pinned }) => !pinned).reverse()];
}

interface Box {
  top: number;
  bottom: number;
  right: number;
}

type Corner = 'bottom' | 'top';
export type Dock = Corner | 'chip';

/**
 * Where a desktop's deck goes: the bottom right, or the top right if it would cover the field being typed in or the
 * page's buttons. If the field is in the way of both, there is only the chip.
 */
export function dockFor(places: Record<Corner, Box & { left: number }>, field?: Box, buttons?: Box): Dock {
  const covers = (dock: Corner, box: Box | undefined): boolean =>
    box !== undefined &&
    box.right > places[dock].left &&
    box.bottom > places[dock].top &&
    box.top < places[dock].bottom;
  const free = (['bottom', 'top'] as const).filter((dock) => !covers(dock, field));
  return free.find((dock) => !covers(dock, buttons)) ?? free[0] ?? 'chip';
}

export const mostCards = { desktop: 3, phone: 1 };
