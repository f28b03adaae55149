import type { DOMPurify } from 'dompurify';
import type { FormField } from '../../src/contract/form.ts';
import { withAssets } from '../../src/contract/form-assets.ts';
import { inlineSanitizer, runsSandboxed } from '../../src/contract/form-html.ts';

function nameOf(loss: DOMPurify['removed'][number]): string {
  if ('element' in loss) return `<${loss.element.nodeName.toLowerCase()}>`;
  return `${loss.attribute?.name} on <${loss.from.nodeName.toLowerCase()}>`;
}

/** One line for each inline block that will lose something. jsdom is slow to load, so only such a block loads it. */
export async function reportStripped(fields: FormField[], assetNames: string[]): Promise<string[]> {
  const blocks = fields.flatMap((field, at) =>
    field.type === 'html' && !runsSandboxed(field) ? [{ html: field.html, at }] : [],
  );
  if (!blocks.length) return [];
  const [{ JSDOM }, { default: createPurifier }, { markupSamples }] = await Promise.all([
    import('jsdom'),
    import('dompurify'),
    import('./markup-samples.ts'),
  ]);
  const purifier = createPurifier(new JSDOM('').window);
  const sanitize = inlineSanitizer(purifier);
  const urls = Object.fromEntries(assetNames.map((name) => [name, 'https://hub.invalid/asset']));
  return blocks.flatMap(({ html, at }) => {
    const losses = new Set<string>();
    for (const sample of markupSamples(withAssets(html, urls))) {
      sanitize(sample);
      for (const loss of purifier.removed) losses.add(nameOf(loss));
    }
    // The sanitizer's own scaffolding.
    for (const name of ['<body>', '<remove>']) losses.delete(name);
    if (!losses.size) return [];
    const advice = 'Set "sandbox": true for scripts, styles and controls, and use --asset for a local file.';
    return `fields[${at}].html: the sanitizer will strip ${[...losses].join(', ')}. ${advice}`;
  });
}
