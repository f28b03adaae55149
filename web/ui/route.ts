import { computed, signal } from '@preact/signals';
import type { HubEvent } from '../../src/contract/event.ts';

const pageByKey = {
  ask: 'event',
  form: 'event',
  event: 'event',
  session: 'session',
  settings: 'settings',
  search: 'search',
} as const;

interface Route {
  page: (typeof pageByKey)[keyof typeof pageByKey] | 'home';
  /** The value of the page's parameter: an id, a section of the settings, or the words searched for. */
  id: string;
  query: URLSearchParams;
}

/** The state of a history entry: the address in the one before it, if that is a page of the app. */
type Entry = { from?: string } | null;

const search = signal(location.search);

export const route = computed((): Route => {
  const query = new URLSearchParams(search.value);
  const found = Object.entries(pageByKey).find(([key]) => query.has(key));
  return { page: found?.[1] ?? 'home', id: (found && query.get(found[0])) ?? '', query };
});

/** Whether the newest history entry only stands for an overlay, so that Back closes it. */
export const overlayEntry = signal(false);
/** The address in the entry under the overlay's. */
let coveredSearch = '';

export function eventHref({ id, kind }: Pick<HubEvent, 'id' | 'kind'>): string {
  return `?${kind === 'send' ? 'event' : kind}=${id}`;
}

export function sessionHref(id: string): string {
  return `?session=${encodeURIComponent(id)}`;
}

export function navigate(href: string): void {
  const stays = new URL(href, location.href).href === location.href;
  const spare = overlayEntry.peek() && location.search === coveredSearch;
  const entry: Entry = stays && !spare ? history.state : { from: spare ? coveredSearch : location.search };
  history[stays || spare ? 'replaceState' : 'pushState'](entry, '', href);
  overlayEntry.value = false;
  search.value = location.search;
  scrollTo(0, 0);
}

/** For a link up to `href`. If the person came from there or from a search, it returns to where they were in that list. */
export function retrace(click: MouseEvent, href: string): void {
  const from = (history.state as Entry)?.from;
  const isResult = new URLSearchParams(from).has('search') && route.peek().page === 'event';
  if (!isResult && from !== new URL(href, location.href).search) return;
  click.preventDefault();
  history.back();
}

/** Records the page's own state in its address. The person has gone nowhere, so an overlay stays open. */
export function amendAddress(query: URLSearchParams): void {
  history.replaceState(history.state, '', `?${query}`);
  search.value = location.search;
}

export function pushOverlayEntry(): void {
  coveredSearch = location.search;
  history.pushState('overlay', '');
  overlayEntry.value = true;
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || link.target || link.hash || link.hasAttribute('download') || event.defaultPrevented) return;
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (link.origin !== location.origin || link.pathname !== location.pathname) return;
  event.preventDefault();
  navigate(link.href);
}

/** Makes every plain link to a page of the app open without a reload. */
export function watchRoute(): void {
  addEventListener('click', followLink);
  addEventListener('popstate', () => {
    // Closing an overlay must not undo what was amended while it was open.
    const uncovered = overlayEntry.peek() && location.search === coveredSearch;
    if (uncovered && search.peek() !== coveredSearch) history.replaceState(history.state, '', search.peek());
    overlayEntry.value = false;
    search.value = location.search;
  });
}
