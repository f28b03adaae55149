import { Circle, CircleCheck, Download } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TestResult } from '../../src/contract/destinations.ts';
import { storedChoice } from '../data/stored.ts';
import { PushNextStep, SendTest } from '../push/push-controls.tsx';
import { pushState, turnPushOff, wasOn } from '../push/push-state.ts';
import { Button } from '../ui/button.tsx';
import { flash } from '../ui/flash.tsx';
import { Section } from '../ui/page.tsx';
import { installPrompt, isAndroid, isInstalled, isIos } from './platform.ts';
import './pairing.css';

const stopped = 'Notifications have stopped';
const cardId = 'push-steps';
const hidden = storedChoice('checklist-hidden', [true, false], false);

function hide(): void {
  hidden.value = true;
}

// Remembered here, since the hub's word that a push has been shown comes too late for the first screen.
pushState.subscribe((state) => state.is === 'on' && state.destination.confirmedAt && hide());

function Step({ done, title, children }: { done: boolean; title: string; children?: ComponentChildren }): VNode {
  const Icon = done ? CircleCheck : Circle;
  return (
    <li class="step" data-tone={done ? 'success' : 'neutral'}>
      <Icon size={20} />
      <div class="stack grow">
        <span class={done ? 'muted' : undefined}>
          {title}
          {done && <span class="visually-hidden">: done</span>}
        </span>
        {!done && children}
      </div>
    </li>
  );
}

async function install(): Promise<void> {
  const offer = installPrompt.peek();
  // Each offer can be used once.
  installPrompt.value = undefined;
  await offer?.prompt();
}

function InstallStep(): VNode | null {
  if (!(isIos || isAndroid || isInstalled || installPrompt.value)) return null;
  const offer = installPrompt.value ? (
    <Button icon={Download} onClick={install}>
      Install
    </Button>
  ) : (
    <p class="muted small">It is in the browser's menu, as Install app or Add to Home screen.</p>
  );
  return (
    <Step done={isInstalled} title={isIos || isInstalled ? 'Install the app' : 'Install the app (optional)'}>
      {pushState.value.is === 'needs-install' ? <PushNextStep /> : offer}
    </Step>
  );
}

function finish({ outcome }: TestResult): void {
  if (outcome !== 'confirmed') return;
  hide();
  flash('The test was shown here. This device is ready.');
}

/**
 * Whether to draw push as working. News that it is not can come at any time, and drawing that would move the lists
 * from under a thumb, so a flash tells it until the person asks to see it or comes back to this page.
 */
function useDrawnAsWorking(works: boolean): boolean {
  const drawnAsWorking = useRef(works);
  const [reveals, setReveals] = useState(0);
  drawnAsWorking.current ||= works;
  const untold = drawnAsWorking.current && !works && (wasOn() || !hidden.value);

  useEffect(() => {
    if (!untold) return;
    function run(): void {
      drawnAsWorking.current = false;
      setReveals((count) => count + 1);
    }
    const text = wasOn() ? stopped : 'Notifications are off';
    return flash(text, { ms: Infinity, action: { label: 'Show', run } });
  }, [untold]);

  useLayoutEffect(() => {
    if (reveals) document.getElementById(cardId)?.scrollIntoView({ block: 'center' });
  }, [reveals]);

  return drawnAsWorking.current;
}

/** The first run, until a push has been shown here. It returns if push then stops working and cannot be mended. */
export function Checklist(): VNode | null {
  const state = pushState.value;
  const destination = state.is === 'on' ? state.destination : undefined;
  // Taken as on while it is checked, so that the list has its final height from the start.
  const allowed = useDrawnAsWorking(state.is === 'on' || state.is === 'checking');

  if (!allowed && wasOn()) {
    const giveUp = (
      <Button small needsHub variant="quiet" onClick={() => turnPushOff().then(hide)}>
        Leave off
      </Button>
    );
    return (
      <Section title={stopped} actions={giveUp}>
        <div class="card stack" id={cardId}>
          <PushNextStep />
        </div>
      </Section>
    );
  }

  if (hidden.value) return null;
  const hideButton = (
    <Button small variant="quiet" onClick={hide}>
      Hide
    </Button>
  );
  return (
    <Section title="Set up this device" actions={hideButton}>
      <ol class="list card" id={cardId}>
        <Step done title="Pair" />
        <InstallStep />
        <Step done={allowed} title="Allow notifications">
          {state.is !== 'needs-install' && <PushNextStep />}
        </Step>
        <Step done={false} title="Check that one arrives">
          {allowed && <SendTest destinationId={destination?.id} onResult={finish} />}
        </Step>
      </ol>
    </Section>
  );
}
