import { generateVAPIDKeys, getVapidHeaders, type VapidKeys } from 'web-push';
import type { Config } from '../config.ts';
import type { Store } from '../store/store.ts';

const tokenLifeMs = 12 * 3_600_000;
/** Apple asks that a token be renewed no more often than hourly. */
const tokenUseMs = 6 * 3_600_000;
/** Well-formed, at a domain that is reserved for saying "nobody". */
const noContact = 'mailto:operator@example.com';

/** Apple answers 403 to a contact at such a host. */
function isPlaceholder(subject: string): boolean {
  if (!URL.canParse(subject)) return true;
  const { hostname, pathname } = new URL(subject);
  const host = hostname || (pathname.split('@')[1] ?? '');
  return !host.includes('.') || /\.(localhost|local|invalid)$|^127\./i.test(host);
}

function subjectFor(config: Config, baseUrl: string | null): string {
  const usable = (url: string | null | undefined): boolean => Boolean(url?.startsWith('https:') && !isPlaceholder(url));
  return config.vapidSubject ?? [config.publicUrl, baseUrl].find(usable) ?? noContact;
}

export function vapidProblem({ vapidSubject }: Config): string | undefined {
  if (vapidSubject === undefined || !isPlaceholder(vapidSubject)) return undefined;
  return `Apple refuses pushes whose contact is ${vapidSubject}; set NOTIFY_VAPID_SUBJECT to a real mailto: or https: address, or unset it`;
}

export interface Vapid {
  publicKey: string;
  /** The `Authorization` header for a push service, on behalf of a device that uses the hub at `baseUrl`. */
  authorize(endpoint: string, baseUrl: string | null, now: number): string;
}

export async function loadVapid(store: Store, config: Config): Promise<Vapid> {
  const { publicKey, privateKey } = await store.settings.ensure<VapidKeys>('vapid-keys', generateVAPIDKeys);
  const tokens = new Map<string, { header: string; madeAt: number }>();
  return {
    publicKey,
    authorize(endpoint, baseUrl, now) {
      const { origin } = new URL(endpoint);
      const known = tokens.get(`${origin} ${baseUrl}`);
      if (known && Math.abs(now - known.madeAt) < tokenUseMs) return known.header;
      const expires = Math.floor((now + tokenLifeMs) / 1000);
      const subject = subjectFor(config, baseUrl);
      const header = getVapidHeaders(origin, subject, publicKey, privateKey, 'aes128gcm', expires).Authorization;
      tokens.set(`${origin} ${baseUrl}`, { header, madeAt: now });
      return header;
    },
  };
}
