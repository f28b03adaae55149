import createPurifier from 'dompurify';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { HtmlBlock } from '../../src/contract/form.ts';
import { inlineSanitizer } from '../../src/contract/form-html.ts';
import { offerEnlarging } from '../ui/enlargeable.ts';
import { blockStyles, blockTheme, withThemeTokens } from './block-theme.ts';

const sanitize = inlineSanitizer(createPurifier(window));
const sheet = new CSSStyleSheet();
sheet.replaceSync(blockStyles);

/** Text without a fill is black. A drawing that uses the theme gets the theme's colour, and any other the white it expects. */
function keepTextLegible(drawing: SVGSVGElement): void {
  if (Array.from(drawing.querySelectorAll('text')).every((text) => text.closest('[fill], [style*=fill]'))) return;
  if (/var\(--|currentcolor/i.test(drawing.outerHTML)) drawing.setAttribute('fill', 'currentColor');
  else drawing.style.backgroundColor ||= 'white';
}

/** The shadow root keeps ids and styles apart. The box around it confines even `position: fixed`. */
export function InlineBlock({ block }: { block: HtmlBlock }): VNode {
  const host = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: 'open' });
    const content = sanitize(withThemeTokens(block.html));
    if (!root || !content) return;
    // Agents seldom describe their pictures, and a screen reader would otherwise spell out the address.
    for (const image of content.querySelectorAll('img:not([alt])')) image.setAttribute('alt', block.label ?? '');
    for (const video of content.querySelectorAll('video')) video.playsInline = true;
    for (const drawing of content.querySelectorAll<SVGSVGElement>('svg:not(svg *)')) keepTextLegible(drawing);
    root.adoptedStyleSheets = [sheet];
    root.replaceChildren(content);
    root.querySelectorAll('img').forEach(offerEnlarging);
  }, [block]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to reach what scrolls
    <div class="form-canvas" tabIndex={0} style={{ maxHeight: block.height && `${block.height}px` }}>
      <div ref={host} style={blockTheme.value.tokens} />
    </div>
  );
}
