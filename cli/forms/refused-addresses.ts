import type { FormField } from '../../src/contract/form.ts';
import { libraryOrigins, runsSandboxed, webFonts } from '../../src/contract/form-html.ts';

const allowed = new Set([...libraryOrigins, webFonts.styles, webFonts.files]);
const loading =
  /<(script|link|img|video|audio|source|iframe)\s(?:[^<>]*?\s)?(?:src|href)\s*=\s*["']?(https?:\/\/[\w.:-]+)/gi;

/** One line for each sandboxed block that names an address which its frame refuses, and so would show a blank. */
export function reportRefused(fields: FormField[], assetOption = '--asset'): string[] {
  return fields.flatMap((field, at) => {
    if (field.type !== 'html' || !runsSandboxed(field)) return [];
    const refused = Array.from(field.html.matchAll(loading)).flatMap(([, tag = '', origin = '']) =>
      allowed.has(origin.toLowerCase()) && tag.toLowerCase() !== 'iframe' ? [] : `<${tag}> from ${origin}`,
    );
    if (!refused.length) return [];
    const advice = `Take libraries from ${libraryOrigins.join(', ')}, and pass pictures and clips with ${assetOption}.`;
    return `fields[${at}].html: a sandboxed block cannot load ${[...new Set(refused)].join(', ')}. ${advice}`;
  });
}
