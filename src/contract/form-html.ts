import type { Config, DOMPurify } from 'dompurify';
import type { HtmlBlock } from './form.ts';

/** Where a sandboxed block may load libraries from. */
export const libraryOrigins = [
  'https://cdn.jsdelivr.net',
  'https://cdnjs.cloudflare.com',
  'https://unpkg.com',
  'https://esm.sh',
];

export const webFonts = { styles: 'https://fonts.googleapis.com', files: 'https://fonts.gstatic.com' };

/** The page that sandboxed blocks run in. */
export const framePath = '/api/frame';

/** `sandbox: false` keeps a block inline, where these elements are stripped. */
export function runsSandboxed({ sandbox, html }: HtmlBlock): boolean {
  return sandbox ?? /<(?:script|style|link|iframe)[\s/>]/i.test(html);
}

/**
 * What an inline block may hold, for the app and for `notify form --dry-run`. DOMPurify's defaults stop script. This
 * also removes what could pass for the app's controls, borrow its styles or rise into the top layer above it. Ids
 * stay, for SVG's `url(#id)`: the app puts each block in a shadow root of its own.
 */
const inlinePolicy = {
  FORBID_TAGS: [
    ...['style', 'form', 'input', 'button', 'select', 'selectedcontent', 'option', 'optgroup', 'datalist', 'textarea'],
    ...['label', 'output', 'dialog', 'template', 'slot', 'main', 'map', 'area'],
  ],
  FORBID_ATTR: [
    ...['class', 'part', 'exportparts', 'slot', 'name', 'for', 'form', 'tabindex', 'autofocus', 'download'],
    ...['popover', 'popovertarget', 'popovertargetaction', 'command', 'commandfor', 'interestfor'],
  ],
  ADD_ATTR: ['target'],
  ALLOW_DATA_ATTR: false,
  // Without it, a leading <style> or <script> lands in the parser's <head> and is dropped unreported.
  FORCE_BODY: true,
  RETURN_DOM_FRAGMENT: true,
} satisfies Config;

const addressAttributes = new Set(['href', 'xlink:href', 'src', 'srcset', 'poster', 'background']);

/** Gives `purifier` the policy. Assets are substituted before this, since changing markup afterwards could undo it. */
export function inlineSanitizer(purifier: DOMPurify): (html: string) => DocumentFragment | null {
  purifier.addHook('uponSanitizeAttribute', (element, attribute) => {
    if (!addressAttributes.has(attribute.attrName)) return;
    // A relative address would point into the app. `#id` is how the parts of an SVG refer to each other.
    const allowed = element.localName === 'a' ? /^(?:https?:\/\/|mailto:)/i : /^(?:https?:\/\/|data:|#)/i;
    if (!allowed.test(attribute.attrValue.trim())) attribute.keepAttr = false;
  });
  purifier.addHook('afterSanitizeAttributes', (element) => {
    if (element.localName !== 'a') return;
    element.setAttribute('target', '_blank');
    element.setAttribute('rel', 'noopener noreferrer');
  });
  return (html) => purifier.sanitize(html, inlinePolicy);
}
