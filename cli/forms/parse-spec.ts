import { type JSONPath, type Node, type ParseErrorCode, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type { SpecProblem } from '../../src/contract/form-rules.ts';
import { fitsBytes, formatBytes, limits } from '../../src/contract/limits.ts';
import { type CliError, usageError } from '../command.ts';

/** A number keeps its spelling, since the option `3.10` is not `3.1`. */
export class WrittenNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const tolerance = { allowTrailingComma: true };

const syntaxAdvice: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'put names and text in straight double quotes',
  UnexpectedEndOfString: 'a string is not closed on its line; write a line break as \\n',
  InvalidCharacter: 'a string holds a tab or another control character; escape it, as in \\t',
  InvalidEscapeCharacter: 'a string holds an unknown escape; write a backslash as \\\\',
  CommaExpected: 'a comma is missing, or a quote inside a string needs a backslash',
  CloseBraceExpected: 'a } is missing',
  CloseBracketExpected: 'a ] is missing',
  EndOfFileExpected: 'there is more after the end; put all the fields in one [ ]',
};

export function specTooLarge(source: string): CliError {
  return usageError(
    `${source} is larger than the limit of ${formatBytes(limits.specBytes)} for a spec. Pass pictures and clips with --asset.`,
  );
}

/** Stops at the first fault, since later ones mostly follow from it, and before deep nesting can overflow the stack. */
function assertWellFormed(text: string, source: string): void {
  let depth = 0;
  const enter = (): void => {
    if (++depth >= limits.jsonDepth) throw usageError(`${source} is nested deeper than ${limits.jsonDepth} levels.`);
  };
  const leave = (): void => void depth--;
  const onError = (code: ParseErrorCode, offset: number, _length: number, line: number, column: number): never => {
    const name = printParseErrorCode(code);
    const advice = syntaxAdvice[name] ?? name.replace(/\B(?=[A-Z])/g, ' ').toLowerCase();
    const near = JSON.stringify(text.slice(offset, offset + 24));
    throw usageError(`${source} is not valid JSON at line ${line + 1}, column ${column + 1}, near ${near}: ${advice}.`);
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError }, tolerance);
}

/** Reads JSON with comments and trailing commas. A property that is written twice is a problem, not a silent choice. */
export function parseSpec(text: string, source: string): { value: unknown; problems: SpecProblem[] } {
  if (!text.trim()) throw usageError(`${source} is empty. Give a JSON list of fields; \`notify form --help\` has one.`);
  if (!fitsBytes(text, limits.specBytes)) throw specTooLarge(source);
  if (/^\s*```/.test(text)) throw usageError(`${source} is inside a markdown code fence. Remove the \`\`\` lines.`);
  assertWellFormed(text, source);
  const problems: SpecProblem[] = [];

  function read(node: Node | undefined, path: JSONPath): unknown {
    if (node?.type === 'number') return new WrittenNumber(text.slice(node.offset, node.offset + node.length));
    if (node?.type === 'array') return node.children?.map((item, at) => read(item, [...path, at]));
    if (node?.type !== 'object') return node?.value;
    const properties = new Map<string, unknown>();
    for (const { children: [name, value] = [] } of node.children ?? []) {
      const place = [...path, name?.value];
      if (properties.has(name?.value)) problems.push({ path: place, message: 'is written twice; keep one' });
      properties.set(name?.value, read(value, place));
    }
    return Object.fromEntries(properties);
  }

  const root = parseTree(text, [], tolerance);
  return { value: read(root, root?.type === 'array' ? ['fields'] : []), problems };
}
