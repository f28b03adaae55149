import type { FormField } from '../../src/contract/form.ts';
import { withAssets } from '../../src/contract/form-assets.ts';
import { inlineSanitizer, runsSandboxed } from '../../src/contract/form-html.ts';

/** One line for each inline block that will lose something. jsdom is slow to load, so only such a block loads it. */
export async function reportStripped(fields: FormField[], assetNames: string[]): Promise<string[]> {
  const blocks = fields.flatMap((field, at) =>
    field.type === 'html' && !runsSandboxed(field) ? [{ html: field.html, at }] : [],
  );
  if (!blocks.length) return [];
  const [{ JSDOM }, { default: createPurifier }] = await Promise.all([import('jsdom'), import('dompurify')]);
  const purifier = createPurifier(new JSDOM('').window);
  const sanitize = inlineSanitizer(purifier);
  const urls = Object.fromEntries(assetNames.map((name) => [name, 'https://hub.invalid/asset']));
  return blocks.flatMap(({ html, at }) => {
    sanitize(withAssets(html, urls));
    const losses = new Set(
      purifier.removed.map((loss) =>
        'element' in loss
          ? `<${loss.element.nodeName.toLowerCase()}>`
          : `${loss.attribute?.name} on <${loss.from.nodeName.toLowerCase()}>`,
      ),
    );
    // The sanitizer's own scaffolding, and what never shows.
    for (const name of ['<body>', '<remove>', '<#comment>']) losses.delete(name);
    if (!losses.size) return [];
    const advice = 'Set "sandbox": true for scripts, styles and controls, and use --asset for a local file.';
    return `fields[${at}].html: the sanitizer will strip ${[...losses].join(', ')}. ${advice}`;
  });
}
