import { Circle, CircleCheck, Download } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import type { TestResult } from '../../src/contract/destinations.ts';
import { storedChoice } from '../data/stored.ts';
import { PushNextStep, SendTest } from '../push/push-controls.tsx';
import { pushState, turnPushOff, wasOn } from '../push/push-state.ts';
import { Button } from '../ui/button.tsx';
import { flash } from '../ui/flash.tsx';
import { Section } from '../ui/page.tsx';
import { installPrompt, isAndroid, isInstalled, isIos } from './platform.ts';
import './pairing.css';

const hidden = storedChoice('checklist-hidden', [true, false], false);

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
  hidden.value = true;
  flash('The test was shown here. This device is ready.');
}

/** The first run, until a push has been shown here. It returns if push then stops working and cannot be mended. */
export function Checklist(): VNode | null {
  const state = pushState.value;
  const destination = state.is === 'on' ? state.destination : undefined;
  if (state.is === 'checking') return null;

  if (!destination && wasOn()) {
    const giveUp = (
      <Button
        small
        needsHub
        variant="quiet"
        onClick={() =>
          turnPushOff().then(() => {
            hidden.value = true;
          })
        }
      >
        Leave off
      </Button>
    );
    return (
      <Section title="Notifications have stopped on this device" actions={giveUp}>
        <div class="card stack">
          <PushNextStep />
        </div>
      </Section>
    );
  }

  if (hidden.value || destination?.confirmedAt) return null;
  const hide = (
    <Button
      small
      variant="quiet"
      onClick={() => {
        hidden.value = true;
      }}
    >
      Hide
    </Button>
  );
  return (
    <Section title="Set up this device" actions={hide}>
      <ol class="list card">
        <Step done title="Pair" />
        <InstallStep />
        <Step done={Boolean(destination)} title="Allow notifications">
          {state.is !== 'needs-install' && <PushNextStep />}
        </Step>
        <Step done={false} title="Check that one arrives">
          {destination && <SendTest destinationId={destination.id} onResult={finish} />}
        </Step>
      </ol>
    </Section>
  );
}
