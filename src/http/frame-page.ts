// The page that a sandboxed block runs in. A `srcdoc` frame would inherit the app's policy and run no script, so the hub
// serves this empty page under a policy of its own, and the app posts the block's markup into it.
import { libraryOrigins, webFonts } from '../contract/form-html.ts';

/** `filesUrl` is the one part of the hub that a block may load from, and only with a signed URL. */
export function framePolicy(filesUrl: string): string {
  const libraries = libraryOrigins.join(' ');
  const content = `data: blob: ${filesUrl} ${libraries}`;
  return [
    'sandbox allow-scripts',
    "default-src 'none'",
    // Chart libraries compile expressions and WebAssembly, which gives a block nothing that an inline script lacks.
    `script-src 'unsafe-inline' 'unsafe-eval' ${libraries}`,
    `style-src 'unsafe-inline' ${libraries} ${webFonts.styles}`,
    `font-src ${content} ${webFonts.files}`,
    `img-src ${content}`,
    `media-src ${content}`,
    `connect-src ${content}`,
    'worker-src blob:',
    "form-action 'none'",
    "base-uri 'none'",
    `frame-ancestors 'self' ${new URL(filesUrl).origin}`,
  ].join('; ');
}

const baseStyles = `
  :where(html) { color: var(--foreground-color); font: 15px/1.45 var(--font); overflow-wrap: break-word; }
  :where(body) { margin: 0; }`;

// In a block of its own, so that none of its names meets one of the agent's.
const script = `{
  const tell = (message) => parent.postMessage(message, '*');
  const tokens = document.createElement('style');

  const applyTheme = (theme) => {
    tokens.textContent = ':where(:root){' + theme.tokens + 'color-scheme:' + (theme.dark ? 'dark' : 'light') + '}';
    if (theme.dark || document.documentElement.className) document.documentElement.classList.toggle('dark', theme.dark);
  };

  let last = { content: 0, width: innerWidth, height: innerHeight };
  let echoes = 0;
  const measure = () => {
    const { body, documentElement } = document;
    if (!body) return;
    const overflowing = body.getBoundingClientRect().top + scrollY + body.scrollHeight;
    const content = Math.ceil(Math.max(documentElement.getBoundingClientRect().height, overflowing));
    const before = last;
    last = { content, width: innerWidth, height: innerHeight };
    if (!content || content === before.content) return;
    // Content sized in vh follows the frame, and the two would grow without end.
    echoes = innerHeight !== before.height && innerWidth === before.width ? echoes + 1 : 0;
    if (echoes < 3) tell({ height: content });
  };

  const offerLink = (event) => {
    const href = event.target.closest?.('a[href]')?.getAttribute('href');
    if (!href || event.defaultPrevented || /^(#|javascript:)/i.test(href)) return;
    event.preventDefault();
    tell({ link: href });
  };

  // Chart.js draws its labels in a grey that is lost on a dark page. This runs before the block's next script.
  const themeChart = ({ target }) => {
    if (!/chart(\\.js|\\.umd|\\.min)/i.test(target.src ?? '') || !window.Chart?.defaults) return;
    const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
    Object.assign(Chart.defaults, { color: token('--muted-foreground-color'), borderColor: token('--border-color') });
  };

  const listen = ({ source, data }) => {
    if (source !== parent) return;
    if (typeof data.html !== 'string') return tokens.isConnected && applyTheme(data.theme);
    // Opening the document removes every listener.
    document.open();
    addEventListener('message', listen);
    addEventListener('click', offerLink);
    addEventListener('load', measure);
    document.addEventListener('load', themeChart, true);
    document.write('<!doctype html><html><head><style>' + ${JSON.stringify(baseStyles)} + data.styles + '</style>');
    document.head.append(tokens);
    applyTheme(data.theme);
    const { documentElement } = document;
    new ResizeObserver(measure).observe(documentElement);
    // A root of fixed height does not resize when its content does.
    new MutationObserver(() => requestAnimationFrame(measure)).observe(documentElement, { childList: true, subtree: true });
    document.write(data.html);
    document.close();
  };

  addEventListener('message', listen);
  addEventListener('load', () => tell({ ready: true }));
}`;

export const framePage = `<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>Block</title><script>${script}</script>`;
