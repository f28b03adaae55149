import type { ServerResponse } from 'node:http';

/**
 * The app runs only its own scripts. Pictures and media may be an agent's URLs; `style=""` is for HTML blocks; and
 * `frame-src` is what keeps a sandboxed block from navigating itself to another site.
 */
export const appPolicy = [
  "default-src 'self'",
  "img-src 'self' data: blob: https: http:",
  "media-src 'self' data: blob: https: http:",
  "style-src-attr 'unsafe-inline'",
  "frame-src 'self'",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Set before a route runs, so that a route's own headers win. */
export function setSecurityHeaders(outgoing: ServerResponse): void {
  outgoing.setHeader('content-security-policy', "default-src 'none'; frame-ancestors 'none'");
  outgoing.setHeader('x-content-type-options', 'nosniff');
  outgoing.setHeader('referrer-policy', 'same-origin');
  outgoing.setHeader('cross-origin-resource-policy', 'same-origin');
}
