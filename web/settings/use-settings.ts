import { useRef } from 'preact/hooks';
import { api } from '../data/api.ts';
import { type Remote, useRemote } from '../data/use-remote.ts';
import { flash, flashError } from '../ui/flash.tsx';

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
