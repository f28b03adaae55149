import { useState } from 'preact/hooks';

interface Submit {
  busy: boolean;
  /** Why the last try failed. */
  problem?: string;
  submit: (event: Event) => void;
}

/** Sends a form once at a time. */
export function useSubmit(send: (event: Event) => Promise<unknown>): Submit {
  const [state, setState] = useState<Omit<Submit, 'submit'>>({ busy: false });

  function submit(event: Event): void {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    send(event).then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, problem: error.message }),
    );
  }

  return { ...state, submit };
}
