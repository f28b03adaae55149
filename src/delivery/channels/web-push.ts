import { encrypt } from 'web-push';
import { type Button, mintButtonToken } from '../../actions/button-token.ts';
import type { Config } from '../../config.ts';
import { isOpen } from '../../contract/event.ts';
import { type PushPayload, pushPayloadBytes } from '../../contract/push.ts';
import { bodyOf, choicesLine, mayHaveButton, type Outgoing, outgoingOf, renderWithin, type Words } from '../compose.ts';
import type { Reply } from '../post.ts';
import { type Channel, type Outbound, type Outcome, outcomeOf, type Parcel } from './channel.ts';

const knownServices =
  /^https:\/\/(fcm\.googleapis\.com|jmt17\.google\.com|updates\.push\.services\.mozilla\.com|[\w.-]+\.push\.apple\.com|[\w.-]+\.notify\.windows\.com)$/;
const longestTtlSeconds = 28 * 86_400;
/** For the one resend after a 413. */
const minimalBytes = 1000;
/** A longer link is not repeated in `data`. */
const repeatedUrlChars = 300;
/** What a notification can be trusted to display of a command. */
const visible = { chars: 240, lines: 4 };

/** An endpoint comes from a client, so the hub calls only the push services, and origins that the operator listed. */
export function isPushEndpoint({ pushOrigins }: Config, endpoint: string): boolean {
  const { origin } = new URL(endpoint);
  return knownServices.test(origin) || pushOrigins.includes(origin);
}

function showsCommand({ event }: Parcel, { message, detail }: Words, whole: Words): boolean {
  const shown = `${message}\n${detail}`;
  const lines = shown.split('\n').length - 1;
  const intact = message === whole.message && detail === (event.bulk?.detail?.text ?? '');
  return intact && shown.length <= visible.chars && lines <= visible.lines;
}

type TokenFor = (choice: Button['choice']) => string;

function payloadOf(parcel: Parcel, outgoing: Outgoing, words: Words, tokenFor: TokenFor): PushPayload {
  const { event, tag } = outgoing;
  const commandShown = showsCommand(parcel, words, outgoing.words);
  const text = bodyOf(words);
  const options = words.labels.map((label, choice) => ({
    label,
    token: mayHaveButton(event, choice, commandShown) ? tokenFor(choice) : undefined,
  }));
  return {
    web_push: 8030,
    mutable: true,
    app_badge: parcel.badge,
    notification: {
      title: words.title,
      body: options.length ? `${text}\n${choicesLine(words.labels)}` : text,
      navigate: words.url,
      tag,
      image: words.image || undefined,
      silent: event.importance === 'min' || event.importance === 'low' || undefined,
      mutable: true,
      app_badge: parcel.badge,
      data: {
        id: event.id,
        kind: event.kind,
        level: event.level,
        url: words.url.length <= repeatedUrlChars ? words.url : undefined,
        ...(options.length > 0 && { options, choicesAt: text.length }),
        textToken: event.other && isOpen(event) ? tokenFor('text') : undefined,
      },
    },
  };
}

/** Apple and Mozilla explain themselves in JSON, and Microsoft in a header. A whole reply might repeat the endpoint. */
function explain({ headers, text }: Reply): string | undefined {
  return headers['x-wns-error-description']?.toString() ?? /"(?:reason|message)"\s*:\s*"([^"/]*)"/.exec(text)?.[1];
}

async function push({ core, poster, vapid }: Outbound, parcel: Parcel, maxBytes: number): Promise<Outcome> {
  const { event, destination } = parcel;
  const { url = '', keys = { p256dh: '', auth: '' } } = destination.config;
  if (!isPushEndpoint(core.config, url)) {
    return { result: 'retry', misconfigured: true, reason: 'its push service is not in NOTIFY_PUSH_ORIGINS' };
  }
  const now = Date.now();
  const outgoing = outgoingOf(core, parcel, now);
  const holderId = destination.deviceId ?? destination.id;
  const tokenFor: TokenFor = (choice) => mintButtonToken(core.signingKey, { eventId: event.id, holderId, choice });
  const json = renderWithin(maxBytes, outgoing, (words) => payloadOf(parcel, outgoing, words, tokenFor));
  const lifeSeconds = Math.ceil(((event.expiresAt ?? Number.POSITIVE_INFINITY) - now) / 1000);
  const headers = {
    authorization: vapid.authorize(url, destination.baseUrl, now),
    'content-encoding': 'aes128gcm',
    'content-type': 'application/octet-stream',
    ttl: Math.min(Math.max(lifeSeconds, 1), longestTtlSeconds),
    // A dozing phone is woken only by `high`.
    urgency: event.needsYou || event.content.final || event.owner === 'hub' ? 'high' : 'normal',
  };
  const posted = await poster.post(url, headers, encrypt(keys.p256dh, keys.auth, json, 'aes128gcm').cipherText);
  if ('status' in posted && posted.status === 413 && maxBytes > minimalBytes) {
    return push({ core, poster, vapid }, parcel, minimalBytes);
  }
  const outcome = outcomeOf(posted, { service: 'the push service', gone: [404, 410], explain });
  return outcome.result === 'gone' ? { ...outcome, reason: `its subscription is dead: ${outcome.reason}` } : outcome;
}

export const webPush: Channel = {
  atOnce: 64,
  send: (outbound, parcel) => push(outbound, parcel, pushPayloadBytes),
  fixes: {
    failing: 'The hub keeps trying. If this lasts, check that its machine can reach the internet.',
    misconfigured:
      "Check the hub's clock and NOTIFY_VAPID_SUBJECT, then open the app on that device, which renews its subscription.",
    dead: 'Open the app on that device, and it subscribes again.',
  },
};
