import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { offerEnlarging } from '../ui/enlargeable.ts';
import './markdown.css';
import { decodeEntities, type MarkdownUse, readMarkdown } from './read-markdown.ts';

/** An agent's relative address would point into the app, where it means nothing. */
function addressOf(href: string, scheme: RegExp): string | undefined {
  return scheme.test(href) ? decodeEntities(href) : undefined;
}

function renderLink(token: Tokens.Link): ComponentChildren {
  const href = addressOf(token.href, /^(?:https?:\/\/|mailto:)/i);
  if (!href) return renderAll(token.tokens);
  return (
    <a href={href} title={token.title ?? undefined} target="_blank" rel="noopener noreferrer">
      {renderAll(token.tokens)}
    </a>
  );
}

function renderTable({ header, rows }: Tokens.Table): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to reach what scrolls sideways
    <div class="markdown-table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {header.map(({ text, tokens, align }, at) =>
              text ? (
                <th key={at} scope="col" data-align={align}>
                  {renderAll(tokens)}
                </th>
              ) : (
                <td key={at} />
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map(({ tokens, align }, at) => (
                <td key={at} data-align={align}>
                  {renderAll(tokens)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function render(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{renderAll(token.tokens)}</p>;
    case 'heading':
      // One level for all, so that the page's outline never depends on where the agent started counting.
      return <h2 data-depth={token.depth}>{renderAll(token.tokens)}</h2>;
    case 'text':
      return token.tokens ? renderAll(token.tokens) : decodeEntities(token.text);
    case 'strong':
      return <strong>{renderAll(token.tokens)}</strong>;
    case 'em':
      return <em>{renderAll(token.tokens)}</em>;
    case 'del':
      return <del>{renderAll(token.tokens)}</del>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard has to reach what scrolls sideways
        <pre tabIndex={0}>
          <code>{token.text}</code>
        </pre>
      );
    case 'blockquote':
      return <blockquote>{renderAll(token.tokens)}</blockquote>;
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{renderAll(token.items)}</ol>
      ) : (
        <ul>{renderAll(token.items)}</ul>
      );
    case 'list_item':
      return <li data-task={token.task || undefined}>{renderAll(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return renderTable(token);
    case 'link':
      return renderLink(token);
    case 'image': {
      const source = addressOf(token.href, /^(?:https?:\/\/|data:image\/)/i);
      return source ? (
        <img ref={offerEnlarging} src={source} alt={token.text} loading="lazy" referrerpolicy="no-referrer" />
      ) : (
        token.text
      );
    }
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'space':
    case 'def':
      return null;
    default:
      return token.text;
  }
}

function renderAll(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(render);
}

interface MarkdownProps {
  text: string;
  /** With either, a single paragraph stays in the line around it. */
  use?: MarkdownUse;
}

/** Builds elements from tokens and never from markup, so an agent's text cannot become HTML. */
export function Markdown({ text, use }: MarkdownProps): VNode {
  return useMemo(() => {
    const tokens = readMarkdown(text, use);
    const [first] = tokens;
    if (use && tokens.length === 1 && first?.type === 'paragraph') {
      return <span class="markdown">{renderAll(first.tokens)}</span>;
    }
    return <div class="markdown">{renderAll(tokens)}</div>;
  }, [text, use]);
}
