import { Lexer, type MarkedToken, Tokenizer } from 'marked';

/** With no rule for HTML, tags are ordinary text, and the markdown around them still works. */
class TextOnlyTokenizer extends Tokenizer {
  override html(): undefined {}
  override tag(): undefined {}
}

/** Most labels are plain words, and a large form has thousands of them. */
const plainWords = /^\p{L}(?:[\p{L}\p{N} ,'’?!/()%+…-]|[.:;](?= |$))*$/u;

function asText(text: string): MarkedToken[] {
  return [{ type: 'paragraph', raw: text, text, tokens: [{ type: 'escape', raw: text, text }] }];
}

export function readMarkdown(text: string): MarkedToken[] {
  if (plainWords.test(text)) return asText(text);
  try {
    const tokens = new Lexer({ gfm: true, breaks: true, tokenizer: new TextOnlyTokenizer() }).lex(text);
    return (tokens as MarkedToken[]).filter(({ type }) => type !== 'space' && type !== 'def');
  } catch {
    // Thousands of nested quotes overflow the stack.
    return asText(text);
  }
}

let decoder: HTMLTextAreaElement | undefined;

export function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    decoder ??= document.createElement('textarea');
    decoder.innerHTML = entity;
    return decoder.value;
  });
}

function wordsOf(token: MarkedToken): string {
  if (token.type === 'br') return ' ';
  if ('tokens' in token && token.tokens) return (token.tokens as MarkedToken[]).map(wordsOf).join('');
  if (token.type === 'text') return decodeEntities(token.text);
  return 'text' in token ? token.text : token.raw;
}

/** For places that can hold no markup, such as a native option or an accessible name. */
export function plainText(markdown: string): string {
  return readMarkdown(markdown).map(wordsOf).join(' ');
}

export function isPlain(markdown: string): boolean {
  const [first, second] = readMarkdown(markdown);
  return (
    !second && first?.type === 'paragraph' && first.tokens.every(({ type }) => type === 'text' || type === 'escape')
  );
}
