import { computed } from '@preact/signals';
import { dark } from '../ui/viewport.ts';

/** The colours that a block can use, each with the app's token that it follows. */
const sources = {
  primary: 'accent',
  'primary-foreground': 'on-accent',
  background: 'surface',
  foreground: 'text',
  card: 'surface',
  'card-foreground': 'text',
  secondary: 'surface-sunken',
  'secondary-foreground': 'text',
  muted: 'surface-sunken',
  'muted-foreground': 'text-muted',
  border: 'border',
  destructive: 'danger',
  success: 'success',
  info: 'info',
  'code-string': 'success',
  'code-keyword': 'accent-text',
  'code-number': 'info',
  'code-comment': 'text-muted',
};

export interface BlockTheme {
  dark: boolean;
  /** CSS declarations. */
  tokens: string;
}

function hslTriplet(rgb: string): string {
  const [red = 0, green = 0, blue = 0] = (rgb.match(/[\d.]+/g) ?? []).map((part) => Number(part) / 255);
  const most = Math.max(red, green, blue);
  const chroma = most - Math.min(red, green, blue);
  const light = most - chroma / 2;
  const sixths =
    most === red ? (green - blue) / chroma : most === green ? 2 + (blue - red) / chroma : 4 + (red - green) / chroma;
  const hue = chroma && ((sixths + 6) % 6) * 60;
  const saturation = chroma && chroma / (1 - Math.abs(2 * light - 1));
  return `${Math.round(hue)} ${Math.round(saturation * 100)}% ${Math.round(light * 100)}%`;
}

function readTokens(): string {
  const probe = document.body.appendChild(document.createElement('span'));
  const declarations = Object.entries(sources).map(([name, source]) => {
    probe.style.color = `var(--${source})`;
    const { color } = getComputedStyle(probe);
    const triplet = hslTriplet(color);
    // Scripts read `--primary` as a triplet, and every other token as a colour.
    return `--${name}:${name === 'primary' ? triplet : color};--${name}-hsl:${triplet};--${name}-color:${color};`;
  });
  const { fontFamily } = getComputedStyle(probe);
  probe.remove();
  return `${declarations.join('')}--font:${fontFamily};`;
}

export const blockTheme = computed<BlockTheme>(() => ({ dark: dark.value, tokens: readTokens() }));

const tokenUse = new RegExp(`(hsla?\\(\\s*)?var\\(--(${Object.keys(sources).join('|')})(?=\\s*[,)])`, 'g');

/**
 * No one value is valid both in `hsl(var(--x))` and in `var(--x)`, and agents write both. Each use is pointed at the
 * spelling that fits it, unless the block defines that name itself.
 */
export function withThemeTokens(html: string): string {
  const own = new Set(Array.from(html.matchAll(/--([a-z-]{1,32})\s{0,8}:/g), ([, name]) => name));
  return html.replace(tokenUse, (written, inHsl: string | undefined, name: string) =>
    own.has(name) ? written : `${written}-${inHsl ? 'hsl' : 'color'}`,
  );
}

/** How bare markup looks, in both kinds of block. `:where` lets any rule of the block's own win. */
export const blockStyles = `
  :where(img, video, canvas, svg) { max-width: 100%; }
  :where(img, video, svg[viewBox][width]) { height: auto; }
  :where(img, video) { vertical-align: middle; }
  :where(audio) { width: 100%; }
  :where(a) { color: var(--code-keyword-color); }
  :where(table) { border-collapse: collapse; font-variant-numeric: tabular-nums; }
  :where(th, td) { padding: 6px 10px; border-bottom: 1px solid var(--border-color); text-align: start; }
  :where(code, pre) { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: 0.9em; }
  :where(pre) { overflow-x: auto; }
  :where(h1, h2, h3, h4, p, pre, figure, ul, ol) { margin-block: 0.6em; }
  :where(h1, h2, h3, h4, p, pre, figure, ul, ol):where(:first-child) { margin-top: 0; }
  :where(h1, h2, h3, h4, p, pre, figure, ul, ol):where(:last-child) { margin-bottom: 0; }
  :where(figure) { margin-inline: 0; }
`;
