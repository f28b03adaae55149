import type { EventKind } from './event.ts';
import type { Level } from './event-types.ts';

/** What the service worker needs of a push, beyond its text. */
export interface PushData {
  /** The event. Once the notification is up, the worker reports it with `POST /api/events/:id/shown`. */
  id: string;
  kind: EventKind;
  level: Level;
  /** What a tap on the body opens: the same as `navigate`, which older browsers do not keep. */
  url?: string;
  /** Every option in order, while the event takes an answer. Long labels are shortened. */
  options?: PushOption[];
  /** An ask that also takes free text: the button token for `{text}`. */
  textToken?: string;
  /** With `options`, the body's last line lists them. `body.slice(0, choicesAt)` is the body without that line. */
  choicesAt?: number;
}

interface PushOption {
  label: string;
  /**
   * The bearer token for `POST /api/events/:id/answer` with `{}`. An option without one gets no button: it would allow
   * a command, or approve a plan, that the push does not show whole.
   */
  token?: string;
}

/** The plaintext of every push: Declarative Web Push, which other browsers receive in an ordinary `push` event. */
export interface PushPayload {
  web_push: 8030;
  /** Lets Safari wake the worker. Its versions disagree about the place of this member, so it is in both. */
  mutable: true;
  /** How many events needed the owner when it was sent, for the app's icon. It too is in both places. */
  app_badge?: number;
  notification: {
    title: string;
    /** Who is asking, the message, a permission's command, the cost line, the options: a line or more each. */
    body: string;
    navigate: string;
    /** The event's id; for a send with a `key`, one tag for all its updates. */
    tag: string;
    image?: string;
    /** Without sound or vibration, for an `importance` of `min` or `low`. */
    silent?: true;
    mutable: true;
    app_badge?: number;
    data: PushData;
  };
}

/** Firefox for Android, the strictest receiver, takes about 2,850 bytes. */
export const pushPayloadBytes = 2800;

/** `GET /api/push/key` */
export interface PushKey {
  /** The VAPID public key in base64url, for `applicationServerKey`. */
  publicKey: string;
}

/**
 * The body of `POST /api/push/subscriptions`: the browser's `PushSubscription` JSON. A device has one subscription,
 * which this replaces, and `DELETE` removes. The reply is its Destination. If that is still `dead`, the push service
 * has disowned this very endpoint: unsubscribe, subscribe anew and post again.
 */
export interface PushSubscriptionBody {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}
