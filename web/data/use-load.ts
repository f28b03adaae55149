import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { online } from './connection.ts';
import { generation } from './feed.ts';

interface Load<Result> {
  done: boolean;
  result?: Result;
  error?: unknown;
}

/** Reads from the hub whenever `key` changes, and again once the hub is back if that failed. Null reads nothing. */
export function useLoad<Result>(key: string | null, read: () => Promise<Result>): Load<Result> {
  const [load, setLoad] = useState<Load<Result> & { key?: string }>({ done: false });
  const up = online.value;
  const filled = generation.value;
  const loadedFor = useRef('');

  useLayoutEffect(() => {
    const attempt = `${filled}:${key}`;
    if (key === null || !up || loadedFor.current === attempt) return;
    let wanted = true;
    read().then(
      (result) => {
        if (!wanted) return;
        loadedFor.current = attempt;
        setLoad({ key, done: true, result });
      },
      (error) => wanted && setLoad({ key, done: false, error }),
    );
    return () => {
      wanted = false;
    };
  }, [key, up, filled]);

  return load.key === key ? load : { done: false };
}
