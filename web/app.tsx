import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { EventPage } from './conversation/event-page.tsx';
import { paired } from './data/connection.ts';
import { Bell, EdgeHandle } from './deck/bell.tsx';
import { Deck, DeckChip } from './deck/deck.tsx';
import { trayOpen } from './deck/tray-state.ts';
import { HomePage } from './inbox/home-page.tsx';
import { NextButton } from './inbox/next-attention.tsx';
import { OfflineBar } from './inbox/offline-bar.tsx';
import { Sidebar } from './inbox/sidebar.tsx';
import { Flashes } from './ui/flash.tsx';
import { lazy } from './ui/lazy.tsx';
import { Loading } from './ui/notice.tsx';
import { Page, PageChrome } from './ui/page.tsx';
import { PictureViewer } from './ui/picture-viewer.tsx';
import { route } from './ui/route.ts';
import { desktop } from './ui/viewport.ts';

function blankPage(): VNode {
  return (
    <Page title="notify">
      <Loading />
    </Page>
  );
}

const PairPage = lazy<object>(async () => (await import('./pairing/pair-page.tsx')).PairPage, blankPage);
const SettingsPage = lazy<object>(async () => (await import('./settings/settings-page.tsx')).SettingsPage, blankPage);
const SearchPage = lazy<object>(async () => (await import('./inbox/search-page.tsx')).SearchPage, blankPage);
const SessionPage = lazy<{ id: string }>(
  async () => (await import('./conversation/session-page.tsx')).SessionPage,
  blankPage,
);
const Tray = lazy<object>(
  async () => (await import('./deck/tray.tsx')).Tray,
  () => null,
);

const chrome = {
  passing: (
    <>
      <DeckChip />
      <NextButton />
    </>
  ),
  last: <Bell />,
  below: <OfflineBar />,
};

function CurrentPage(): VNode {
  const { page, id } = route.value;
  const opened = useRef(false);
  useEffect(() => {
    // The link that was followed is gone, so a keyboard or screen reader goes on from the new page.
    if (opened.current && document.activeElement === document.body) {
      document.querySelector('main')?.focus({ preventScroll: true });
    }
    opened.current = true;
  }, [page, id]);

  if (page === 'event') return <EventPage key={id} id={id} />;
  if (page === 'session') return <SessionPage key={id} id={id} />;
  if (page === 'settings') return <SettingsPage />;
  return page === 'search' ? <SearchPage /> : <HomePage />;
}

export function App(): VNode {
  return (
    <>
      {paired.value ? (
        <PageChrome.Provider value={chrome}>
          {desktop.value && <Sidebar />}
          <CurrentPage />
          {desktop.value && <EdgeHandle />}
          {trayOpen.value && <Tray />}
          <Deck />
          <PictureViewer />
        </PageChrome.Provider>
      ) : (
        <PairPage />
      )}
      <Flashes />
    </>
  );
}
