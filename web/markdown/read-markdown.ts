import { Lexer, type MarkedToken, Tokenizer, type Tokens } from 'marked';

/** What agents write without backticks, and markdown would take characters out of: `5~10`, `*.ts`, a deep glob, `__init__`. */
const codeLike = /^(?:~(?!~)|\*\*\/\*|\*\.(?=\w)|__[a-z\d]+(?:_[a-z\d]+)*__)/;

/** With no rule for HTML, tags are ordinary text, and the markdown around them still works. */
class TextOnlyTokenizer extends Tokenizer {
  override html(): undefined {}
  override tag(): undefined {}
  /** A link definition shows nothing, and `[ERROR]: timeout` reads as one. */
  override def(): undefined {}

  override escape(source: string): Tokens.Escape | undefined {
    const [literal] = codeLike.exec(source) ?? [];
    return literal ? { type: 'escape', raw: literal, text: literal } : super.escape(source);
  }
}

/** A tap on an option has to choose it, so a bare address in one is no link. */
class OptionTokenizer extends TextOnlyTokenizer {
  override url(): undefined {}
}

export type MarkdownUse = 'label' | 'option';

/** Most labels are plain words, and a large form has thousands of them. */
const plainWords = /^\p{L}(?:[\p{L}\p{N} ,'’?!/()%+…-]|[.:;](?= |$))*$/u;

function asText(text: string): MarkedToken[] {
  return [{ type: 'paragraph', raw: text, text, tokens: [{ type: 'escape', raw: text, text }] }];
}

/** A label or option of one line holds no blocks, so `> 100 users` is no quotation and `# of replicas` no heading. */
export function readMarkdown(text: string, use?: MarkdownUse): MarkedToken[] {
  if (plainWords.test(text)) return asText(text);
  try {
    const tokenizer = use === 'option' ? new OptionTokenizer() : new TextOnlyTokenizer();
    const lexer = new Lexer({ gfm: true, breaks: true, tokenizer });
    const line = text.trim();
    if (use && !/[\r\n]/.test(line)) return [{ type: 'paragraph', raw: text, text, tokens: lexer.inlineTokens(line) }];
    return (lexer.lex(text) as MarkedToken[]).filter(({ type }) => type !== 'space');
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
export function plainText(label: string): string {
  return readMarkdown(label, 'label').map(wordsOf).join(' ');
}

export function isPlain(option: string): boolean {
  const [first, second] = readMarkdown(option, 'option');
  return (
    !second && first?.type === 'paragraph' && first.tokens.every(({ type }) => type === 'text' || type === 'escape')
  );
}
