import { useEffect, useRef, useState } from 'preact/hooks';
import { visible } from '../ui/visibility.ts';
import { api } from './api.ts';
import { online } from './connection.ts';

export interface Remote<Value> {
  value?: Value;
  error?: Error;
  reload(): Promise<void>;
  /** Shows a value, and drops the reply of any read that began before it. */
  show(value: Value): void;
}

/** So that a screen which has been seen before opens whole, and is then brought up to date. */
const lastShown = new Map<string, unknown>();

/** What a GET answers, read again when the page or the hub comes back, and every `everyMs`: it is not on the feed. */
export function useRemote<Value>(path: string, everyMs?: number): Remote<Value> {
  const [state, setState] = useState<{ value?: Value; error?: Error }>({ value: lastShown.get(path) as Value });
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
    if ('value' in next) lastShown.set(path, next.value);
    setState((last) => ({ ...last, ...next }));
  }

  function show(value: Value): void {
    shown.current = ++started.current;
    lastShown.set(path, value);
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
