import type { VNode } from 'preact';
import type { HtmlBlock, MarkdownBlock } from '../../src/contract/form.ts';
import { runsSandboxed } from '../../src/contract/form-html.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { lazy } from '../ui/lazy.tsx';
import { SandboxedBlock } from './sandboxed-block.tsx';

// Only a form with such a block loads the sanitizer.
const InlineBlock = lazy(async () => (await import('./inline-block.tsx')).InlineBlock);

function Content({ block }: { block: MarkdownBlock | HtmlBlock }): VNode {
  if (block.type === 'markdown') return <Markdown text={block.text} />;
  return runsSandboxed(block) ? <SandboxedBlock block={block} /> : <InlineBlock block={block} />;
}

export function DisplayBlock({ block }: { block: MarkdownBlock | HtmlBlock }): VNode {
  return (
    <div class="form-block">
      {block.label && (
        <div class="field-label">
          <Markdown text={block.label} use="label" />
        </div>
      )}
      {block.help && (
        <div class="form-help muted">
          <Markdown text={block.help} use="label" />
        </div>
      )}
      <Content block={block} />
    </div>
  );
}
