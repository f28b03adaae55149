import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Device, Identity } from '../../src/contract/access.ts';
import type { DestinationList } from '../../src/contract/destinations.ts';
import { useRemote } from '../data/use-remote.ts';
import { PushNextStep } from '../push/push-controls.tsx';
import { pushState, turnPushOff } from '../push/push-state.ts';
import { Button } from '../ui/button.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { Ago, Clock } from '../ui/time.tsx';
import { DestinationControls, healthStatus } from './destination.tsx';
import { PairAnother } from './pair-another.tsx';
import { Pending } from './pending.tsx';
import { Item, RemoveButton } from './rows.tsx';

/** Often enough that a device which has just paired shows up while its code is still on screen. */
const refreshMs = 3000;

export function Devices(): VNode {
  const me = useRemote<Identity>('/api/me');
  const devices = useRemote<{ items: Device[] }>('/api/devices', refreshMs);
  const destinations = useRemote<DestinationList>('/api/destinations', refreshMs);
  const push = pushState.value.is;
  useEffect(() => {
    if (destinations.value) destinations.reload();
  }, [push]);

  if (!me.value) return <Pending remote={me} />;
  if (!devices.value) return <Pending remote={devices} />;
  if (!destinations.value) return <Pending remote={destinations} />;
  const ownId = me.value.id;
  const { items: routes, vapidProblem } = destinations.value;
  const sorted = devices.value.items.toSorted((a, b) => Number(b.id === ownId) - Number(a.id === ownId));

  function row({ id, name, pairedAt, lastSeenAt }: Device): VNode {
    const own = id === ownId;
    const route = routes.find(({ channel, deviceId }) => channel === 'webpush' && deviceId === id);
    return (
      <Item
        key={id}
        name={name}
        tags={[
          own && { tone: 'info', word: 'This device' },
          route ? healthStatus[route.health] : { tone: 'neutral', word: 'Push is off' },
        ]}
        about={
          <>
            Paired <Clock at={pairedAt} />
            {!own && (
              <>
                {' '}
                · seen <Ago at={lastSeenAt} />
              </>
            )}
          </>
        }
        actions={
          <RemoveButton verb="Revoke" name={name} path={`/api/devices/${id}`} onDone={devices.reload}>
            {own ? 'This is the device that you are using. ' : ''}It can no longer read or answer, and gets no more
            pushes, until it is paired with a new code.
          </RemoveButton>
        }
      >
        {route && <DestinationControls destination={route} onChange={destinations.reload} />}
        {own && <PushNextStep />}
        {own && push === 'on' && (
          <Button small needsHub variant="quiet" onClick={turnPushOff}>
            Turn off notifications here
          </Button>
        )}
      </Item>
    );
  }

  return (
    <div class="stack">
      {vapidProblem && (
        <Notice tone="accent">
          <HubText text={vapidProblem} />
        </Notice>
      )}
      <ul class="list card">{sorted.map(row)}</ul>
      <PairAnother newestPairedAt={Math.max(...sorted.map(({ pairedAt }) => Date.parse(pairedAt)))} />
    </div>
  );
}
