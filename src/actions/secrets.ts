import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';

export function mintSecret(prefix: string): string {
  return prefix + randomBytes(24).toString('hex');
}

/** The id of a token, device, destination or worker. */
export function mintRowId(prefix: string): string {
  return prefix + randomBytes(8).toString('hex');
}

/** Secrets are looked up by this, so the time that a look-up takes says nothing about a stored one. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'hex');
}

/** `purpose` keeps a signature made for one use from serving another. */
export function sign(key: string, purpose: string, text: string): string {
  return createHmac('sha256', key).update(`${purpose}\n${text}`).digest('hex').slice(0, 32);
}

export function isSigned(key: string, purpose: string, text: string, signature: string): boolean {
  return timingSafeEqual(Buffer.from(hashSecret(signature)), Buffer.from(hashSecret(sign(key, purpose, text))));
}

/** Joins parts that hold no dot, and adds their signature. */
export function seal(key: string, purpose: string, parts: (string | number)[]): string {
  return [...parts, sign(key, purpose, parts.join('.'))].join('.');
}

/** The parts of what `seal` made with this key and purpose. */
export function unseal(key: string, purpose: string, sealed: string): string[] | undefined {
  const parts = sealed.split('.');
  const signature = parts.pop() ?? '';
  return isSigned(key, purpose, parts.join('.'), signature) ? parts : undefined;
}
