import { CheckCheck, ChevronsDown, ChevronsUp, Ellipsis, Moon, Pin, X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { coarseNow } from '../data/clock.ts';
import { counts, markSeen, needingYou, refreshInbox } from '../data/inbox.ts';
import { allSessions } from '../data/store.ts';
import { IconButton } from '../ui/button.tsx';
import { desktop, keyboardOpen, landscape } from '../ui/viewport.ts';
import { BackgroundTab } from './background-tab.tsx';
import { quietMode, trayPinned } from './preferences.ts';
import { TrayList } from './tray-list.tsx';
import { TrayMenu } from './tray-menu.tsx';
import { backgroundReport, countWords } from './tray-rules.ts';
import { closeTray, keyboardOpener, trayDocked, trayExpanded } from './tray-state.ts';
import { useDrag } from './use-drag.ts';
import './tray.css';

type Layout = 'docked' | 'edge' | 'side' | 'top' | 'peek' | 'expanded';

const closingShare = 0.25;
const closingPxPerMs = 0.4;
const expandingPx = 24;

function layoutNow(): Layout {
  if (desktop.value) return trayDocked.value ? 'docked' : 'edge';
  if (landscape.value) return 'side';
  if (keyboardOpen.value) return 'top';
  return trayExpanded.value ? 'expanded' : 'peek';
}

function Grabber(): VNode {
  const drag = useDrag({
    axis: 'y',
    onMove: (px, grabber) => grabber.parentElement?.style.setProperty('--dragged', `${px}px`),
    onEnd(px, pxPerMs, grabber) {
      const sheet = grabber.parentElement as HTMLElement;
      sheet.style.removeProperty('--dragged');
      if (px >= sheet.offsetHeight * closingShare || pxPerMs >= closingPxPerMs) closeTray();
      else if (px <= -expandingPx) trayExpanded.value = true;
    },
  });
  function onPointerDown(event: PointerEvent): void {
    // A quick mouse is off so small a target before it counts as dragging.
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    drag.onPointerDown(event);
  }
  return <div class="tray-grabber" {...drag} onPointerDown={onPointerDown} />;
}

function toggle(setting: { value: boolean }): () => void {
  return () => {
    setting.value = !setting.value;
  };
}

async function markActivityRead(): Promise<void> {
  await markSeen('glanced', {});
  await refreshInbox();
}

/** Everything that has arrived. It is not modal: the page under it stays usable and keeps the focus. */
export function Tray(): VNode {
  const tray = useRef<HTMLElement>(null);
  const [tab, setTab] = useState<'notifications' | 'background'>('notifications');
  const [menuOpen, setMenuOpen] = useState(false);
  const layout = layoutNow();
  const sheet = layout === 'peek' || layout === 'expanded';
  const report = backgroundReport(needingYou.value, allSessions.value, coarseNow.value);

  useLayoutEffect(() => {
    if (keyboardOpener.peek()) tray.current?.focus();
  }, []);

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'Escape' || document.querySelector('dialog[open]')) return;
      if (menuOpen) setMenuOpen(false);
      else if (layout !== 'docked' || tray.current?.contains(document.activeElement)) closeTray();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [menuOpen, layout]);

  function tabButton(name: typeof tab, label: string, count = 0): VNode {
    const choose = (): void => {
      setTab(name);
      setMenuOpen(false);
    };
    return (
      <button type="button" role="tab" aria-selected={tab === name} onClick={choose}>
        {label} {count > 0 && <span class="tag">{count}</span>}
      </button>
    );
  }

  return (
    <aside class="tray" ref={tray} aria-label="Tray" data-layout={layout} tabIndex={-1}>
      {sheet && <Grabber />}
      <div class="tray-bar">
        <h2 class="grow truncate">{countWords(counts.value)}</h2>
        <IconButton
          small
          needsHub
          label="Mark activity read"
          icon={CheckCheck}
          disabled={!counts.value.unread}
          onClick={markActivityRead}
        />
        {desktop.value && (
          <IconButton small label="Pin" icon={Pin} aria-pressed={trayPinned.value} onClick={toggle(trayPinned)} />
        )}
        {sheet && (
          <IconButton
            small
            label={layout === 'peek' ? 'Expand' : 'Shrink'}
            icon={layout === 'peek' ? ChevronsUp : ChevronsDown}
            onClick={toggle(trayExpanded)}
          />
        )}
        <IconButton small label="Close" icon={X} onClick={closeTray} />
      </div>
      {layout !== 'peek' && (
        <div class="tray-bar tray-tabs">
          <div class="grow row" role="tablist">
            {tabButton('notifications', 'Notifications')}
            {tabButton('background', 'Background', report.rows.length)}
          </div>
          <IconButton small label="Quiet mode" icon={Moon} aria-pressed={quietMode.value} onClick={toggle(quietMode)} />
          <IconButton
            small
            label="More"
            icon={Ellipsis}
            aria-expanded={menuOpen}
            onClick={() => setMenuOpen(!menuOpen)}
          />
        </div>
      )}
      {menuOpen && layout !== 'peek' && <TrayMenu onDone={() => setMenuOpen(false)} />}
      <div class="tray-panel" role="tabpanel" aria-label={tab === 'background' ? 'Background' : 'Notifications'}>
        {tab === 'background' ? <BackgroundTab report={report} /> : <TrayList />}
      </div>
    </aside>
  );
}
