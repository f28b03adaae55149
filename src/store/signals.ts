/**
 * Wake-ups that follow a commit, on this hub and on its replicas. The tables are the truth: a listener may be called
 * needlessly, and is called without ids when anything of its topic may have changed.
 */
export const topics = [
  /** The feed moved. Ids are the owners of the events that changed. */
  'changed',
  /** Events stopped taking an answer. */
  'closed',
  /** Deliveries were queued. Ids are their destinations. */
  'due',
  /** A decision has a deadline. Ids are deadlines in epoch milliseconds. */
  'deadline',
  /** Tokens, devices or destinations changed. */
  'access',
  'settings',
  'workers',
] as const;

export type Topic = (typeof topics)[number];
export type Raised = Map<Topic, Set<string>>;
type Listener = (ids: ReadonlySet<string> | undefined) => void;

export class Signals {
  readonly #listeners = new Map<Topic, Set<Listener>>(topics.map((topic) => [topic, new Set()]));
  /** Set by a driver that has replicas to tell. */
  forward: ((raised: Raised) => void) | undefined;

  /** Returns the function that stops listening. */
  on(topic: Topic, listener: Listener): () => void {
    this.#listeners.get(topic)?.add(listener);
    return () => this.#listeners.get(topic)?.delete(listener);
  }

  /** Calls this hub's listeners alone. */
  emit(topic: Topic, ids?: ReadonlySet<string>): void {
    for (const listener of this.#listeners.get(topic) ?? []) listener(ids?.size ? ids : undefined);
  }

  broadcast(raised: Raised): void {
    for (const [topic, ids] of raised) this.emit(topic, ids);
    if (raised.size) this.forward?.(raised);
  }
}
