import { signal } from '@preact/signals';
import type { ComponentChildren, ComponentType, FunctionComponent } from 'preact';
import { Button } from './button.tsx';
import { Loading, Notice } from './notice.tsx';

interface Lazy<Props> extends FunctionComponent<Props> {
  preload(): Promise<void>;
  /** Starts the fetch, and tells whether it has ended. */
  isReady(): boolean;
}

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  placeholder: (props: Props) => ComponentChildren = () => <Loading />,
): Lazy<Props> {
  const loaded = signal<ComponentType<Props> | 'failed'>();
  let loading: Promise<void> | undefined;

  function preload(): Promise<void> {
    loading ??= load()
      .catch(() => 'failed' as const)
      .then((result) => {
        loaded.value = result;
      });
    return loading;
  }

  function current(): ComponentType<Props> | 'failed' | undefined {
    preload();
    return loaded.value;
  }

  const Component: FunctionComponent<Props> = (props) => {
    const Loaded = current();
    if (!Loaded) return placeholder(props);
    if (Loaded !== 'failed') return <Loaded {...props} />;
    // Browsers remember a failed import, so only a reload tries it again.
    return (
      <Notice tone="danger">
        <p>This part of the app did not load. The hub may be out of reach, or have a newer version.</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Notice>
    );
  };
  return Object.assign(Component, { preload, isReady: () => current() !== undefined });
}
