import { CloudOff } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { api } from '../data/api.ts';
import { online } from '../data/connection.ts';
import { Button } from '../ui/button.tsx';
import { flash, flashError } from '../ui/flash.tsx';
import { HubText } from '../ui/hub-text.tsx';
import { Empty, Loading, Notice } from '../ui/notice.tsx';
import { visible } from '../ui/viewport.ts';

export interface Remote<Value> {
  value?: Value;
  error?: Error;
  reload(): Promise<void>;
  /** Shows a value, and drops the reply of any read that began before it. */
  show(value: Value): void;
}

/** What a GET answers, read again when the page or the hub comes back, and every `everyMs`: it is not on the feed. */
export function useRemote<Value>(path: string, everyMs?: number): Remote<Value> {
  const [state, setState] = useState<{ value?: Value; error?: Error }>({});
  const shown = useRef(0);
  const started = useRef(0);
  const live = online.value && visible.value;

  async function reload(): Promise<void> {
    const turn = ++started.current;
    const next = await api<Value>('GET', path).then(
      (value) => ({ value, error: undefined }),
      (error: Error) => ({ error }),
    );
    if (turn < shown.current) return;
    shown.current = turn;
    setState((last) => ({ ...last, ...next }));
  }

  function show(value: Value): void {
    shown.current = ++started.current;
    setState({ value });
  }

  useEffect(() => {
    if (!live) return;
    reload();
    const timer = everyMs && setInterval(reload, everyMs);
    return () => clearInterval(timer);
  }, [path, live, everyMs]);

  return { ...state, reload, show };
}

export interface Settings<Values> extends Remote<Values> {
  /** Shows the change at once, and takes it back with the reason if the hub refuses it. Null restores a default. */
  save(patch: { [Key in keyof Values]?: Values[Key] | null }): Promise<void>;
}

export function useSettings<Values extends object>(section: string): Settings<Values> {
  const path = `/api/settings/${section}`;
  const remote = useRemote<Values>(path);
  // Changes go out one at a time, so that the hub ends with the last one made.
  const queue = useRef(Promise.resolve());

  function save(patch: object): Promise<void> {
    const before = remote.value as Values;
    const changes = Object.entries(patch).map(([key, value]) => [key, value ?? undefined]);
    remote.show({ ...before, ...Object.fromEntries(changes) });
    const turn = queue.current.then(async () => {
      try {
        const saved = await api<Values>('PATCH', path, patch);
        if (queue.current !== turn) return;
        remote.show(saved);
        flash('Saved', { ms: 1500 });
      } catch (error) {
        flashError(error);
        remote.show(before);
        remote.reload();
      }
    });
    queue.current = turn;
    return turn;
  }

  return { ...remote, save };
}

/** Stands in for a screen until its data has come. */
export function Pending({ remote }: { remote: Pick<Remote<unknown>, 'error' | 'reload'> }): VNode {
  if (!online.value) {
    return (
      <Empty icon={CloudOff} title="Offline">
        These settings are kept on the hub. They will show once it is back in reach.
      </Empty>
    );
  }
  if (!remote.error) return <Loading />;
  return (
    <Notice tone="danger">
      <div class="stack">
        <p>
          <HubText text={remote.error.message} />
        </p>
        <Button class="setting-add" onClick={remote.reload}>
          Try again
        </Button>
      </div>
    </Notice>
  );
}

/** A card of controls that change the hub, all disabled while it is out of reach. */
export function Controls({ children }: { children: ComponentChildren }): VNode {
  return (
    <fieldset class="card controls" disabled={!online.value} title={online.value ? undefined : 'Offline'}>
      {children}
    </fieldset>
  );
}
