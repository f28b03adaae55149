import { watchVisibility } from './ui/visibility.ts';
import './ui/tokens.css';
import './ui/base.css';
import './ui/controls.css';
import './ui/page.css';
import './ui/sheet.css';
import './ui/flash.css';
import './ui/picture-viewer.css';
import './conversation/conversation.css';
import './conversation/answer.css';
import './inbox/inbox.css';
import './deck/deck.css';
import { effect } from '@preact/signals';
import { render } from 'preact';
import { App } from './app.tsx';
import { dropOldReplies } from './conversation/draft.ts';
import { preloadEventPage } from './conversation/event-page.tsx';
import { tick } from './data/clock.ts';
import { paired } from './data/connection.ts';
import { startFeed } from './data/feed.ts';
import { inboxReady } from './data/inbox.ts';
import { mirrorBadge } from './deck/app-badge.ts';
import { startDeck } from './deck/deck-state.ts';
import { watchTray } from './deck/tray-state.ts';
import { reportPresence } from './inbox/presence.ts';
import { onShortcut } from './inbox/shortcuts.ts';
import { route, watchRoute } from './ui/route.ts';
import { watchViewport } from './ui/viewport.ts';

/** What a push opens is usually at hand within this time, and a spinner drawn first would only delay it. */
const blankMs = 250;

const preloaded = route.value.page === 'event' && preloadEventPage(route.value.id);
watchRoute();
watchViewport();
watchVisibility();
watchTray();
startDeck();
startFeed();
mirrorBadge();
reportPresence();
setInterval(tick, 1000);
addEventListener('keydown', onShortcut);
Promise.race([preloaded, new Promise((resolve) => setTimeout(resolve, blankMs))]).then(() =>
  render(<App />, document.getElementById('app') as HTMLElement),
);
setTimeout(dropOldReplies, 5000);

// A new service worker downloads the whole app, which must not compete with the first screen.
const stopWaiting = effect(() => {
  if (paired.value && !inboxReady.value) return;
  queueMicrotask(() => stopWaiting());
  // Without it the app still works, and the next opening tries again.
  setTimeout(
    () =>
      import('./push/start.ts').then(
        ({ startPush }) => startPush(),
        () => {},
      ),
    1000,
  );
});
