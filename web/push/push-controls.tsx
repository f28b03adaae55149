import { BellRing, Send } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TestResult } from '../../src/contract/destinations.ts';
import { api } from '../data/api.ts';
import { InstallSteps } from '../pairing/install-steps.tsx';
import { isAndroid, isIos } from '../pairing/platform.ts';
import { Button } from '../ui/button.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { pushState, turnPushOn } from './push-state.ts';

function unblockAdvice(): string {
  if (isIos) return 'Allow them in the Settings app, under Notifications → notify.';
  if (isAndroid)
    return "Allow them in the browser's site settings, or for an installed app under App info → Notifications.";
  return 'Allow them in the site settings, behind the icon at the left of the address.';
}

/** What stands between this browser and push, with the way past it. Nothing once push is on. */
export function PushNextStep(): VNode | null {
  const state = pushState.value;
  const turnOn = (label: string): VNode => (
    <Button needsHub variant="primary" icon={BellRing} onClick={turnPushOn}>
      {label}
    </Button>
  );
  switch (state.is) {
    case 'needs-https':
      return (
        <p class="muted">
          Browsers give notifications only to an https address. Put the hub behind <code>tailscale serve</code> or
          Caddy, and open it there.
        </p>
      );
    case 'needs-install':
      return (
        <InstallSteps>Open notify from the Home Screen, and pair it with a code from Settings → Devices.</InstallSteps>
      );
    case 'unsupported':
      return (
        <p class="muted">
          This browser has no Web Push. An iPhone needs iOS 16.4 or later, and a private window never has it.
        </p>
      );
    case 'blocked':
      return <p class="muted">Notifications are blocked for this site. {unblockAdvice()}</p>;
    case 'off':
      return turnOn('Turn on notifications');
    case 'failed':
      return (
        <>
          <Notice tone="danger">
            <HubText text={state.problem} />
          </Notice>
          {turnOn('Try again')}
        </>
      );
    default:
      return null;
  }
}

const outcomeTones = { confirmed: 'success', accepted: 'success', unconfirmed: 'accent', failed: 'danger' } as const;

interface TestProps {
  /** Without one yet, the button waits. */
  destinationId?: string;
  /** Names the destination, where several such buttons share a page. */
  name?: string;
  onResult?: (result: TestResult) => unknown;
}

/** Sends a real event to one destination, and says how far it got. */
export function SendTest({ destinationId, name, onResult }: TestProps): VNode {
  const [result, setResult] = useState<TestResult>();
  async function test(): Promise<void> {
    setResult(undefined);
    const came = await api<TestResult>('POST', `/api/destinations/${destinationId}/test`, {});
    setResult(came);
    onResult?.(came);
  }
  return (
    <>
      <Button
        needsHub
        small={Boolean(name)}
        icon={Send}
        aria-label={name && `Test ${name}`}
        disabled={!destinationId}
        onClick={test}
      >
        {name ? 'Test' : 'Send a test'}
      </Button>
      {result && (
        <Notice tone={outcomeTones[result.outcome]}>
          <HubText text={result.detail} />
        </Notice>
      )}
    </>
  );
}
