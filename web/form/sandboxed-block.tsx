import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { HtmlBlock } from '../../src/contract/form.ts';
import { framePath } from '../../src/contract/form-html.ts';
import { hubUrl } from '../data/api.ts';
import { plainText } from '../markdown/read-markdown.ts';
import { blockStyles, blockTheme, withThemeTokens } from './block-theme.ts';

/** What a block that fills its window gets, having no height of its own. */
const startingPx = 280;
const mostPx = 10_000;
const mostRestarts = 5;

/** The frame is given its markup and the theme, and nothing else. What it says back is taken as a stranger's word. */
export function SandboxedBlock({ block }: { block: HtmlBlock }): VNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const theme = blockTheme.value;
  const [contentPx, setContentPx] = useState(startingPx);
  const [link, setLink] = useState<string>();
  const [restarts, setRestarts] = useState(0);

  useLayoutEffect(() => {
    let given = false;
    function listen({ source, data }: MessageEvent): void {
      const target = frame.current?.contentWindow;
      if (!target || source !== target) return;
      // A frame reloads when it is moved in the page, but also when its script says so, perhaps to another address.
      // So a frame is given the markup once, and a new frame takes the place of one that asks again.
      if (data?.ready && given) setRestarts(Math.min(restarts + 1, mostRestarts));
      if (data?.ready && !given) {
        given = true;
        const html = withThemeTokens(block.html);
        // A chart takes its height from its width, and on a wide screen would outgrow a pinned frame.
        const styles = block.height ? `${blockStyles} :where(canvas) { max-height: 100vh; }` : blockStyles;
        // An opaque origin cannot be named.
        target.postMessage({ html, styles, theme: blockTheme.peek() }, '*');
      }
      if (Number.isFinite(data?.height)) setContentPx(Math.min(Math.max(data.height, 16), mostPx));
      if (typeof data?.link === 'string' && /^https?:\/\//.test(data.link)) setLink(data.link);
    }
    addEventListener('message', listen);
    return () => removeEventListener('message', listen);
  }, [block, restarts]);

  useEffect(() => frame.current?.contentWindow?.postMessage({ theme }, '*'), [theme]);

  return (
    <>
      <div class="form-canvas">
        <iframe
          key={restarts}
          ref={frame}
          title={plainText(block.label ?? '') || 'A block from the agent'}
          src={hubUrl(`${framePath}?base=${encodeURIComponent(hubUrl('./'))}`)}
          sandbox="allow-scripts"
          loading="lazy"
          referrerpolicy="no-referrer"
          style={{ height: `${block.height ?? contentPx}px` }}
        />
      </div>
      {/* A block may open nothing itself, so a link that is tapped in it is offered here. */}
      {link && (
        <a class="form-link truncate" href={link} target="_blank" rel="noopener noreferrer">
          Open {link}
        </a>
      )}
    </>
  );
}
