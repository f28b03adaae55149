import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  createScanner,
  type FormattingOptions,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { CliError } from '../../command.ts';

/** Someone else's settings file, edited in place so that its comments, order and layout stay as they were. */
export class JsonDocument {
  text: string;
  readonly file: string;
  private readonly formatting: FormattingOptions;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text.trim() ? text : '{}\n';
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const eol = text.includes('\r\n') ? '\r\n' : '\n';
    this.formatting = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length, eol };
    this.expect([], 'object');
  }

  private refuse(problem: string): CliError {
    return new CliError(`${this.file}: ${problem}. Nothing was changed; correct the file and run this again.`);
  }

  private nodeAt(path: JSONPath): Node | undefined {
    const errors: ParseError[] = [];
    const root = parseTree(this.text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first) {
      const line = this.text.slice(0, first.offset).split('\n').length;
      throw this.refuse(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
    }
    return root && findNodeAtLocation(root, path);
  }

  /** Refuses a file in which `path` holds something of another type, or an object that names a key twice. */
  expect(path: JSONPath, type: 'object' | 'array'): void {
    const node = this.nodeAt(path);
    const where = path.join('.') || 'the top level';
    if (node && node.type !== type) throw this.refuse(`${where} must be an ${type}`);
    if (node?.type !== 'object') return;
    // The agent would read the last of the two, and an edit would go to the first.
    const keys = (node.children ?? []).map((property) => property.children?.[0]?.value);
    const repeated = keys.find((key, index) => keys.indexOf(key) < index);
    if (repeated) throw this.refuse(`${where} has "${repeated}" twice`);
  }

  get<Value>(path: JSONPath): Value | undefined {
    const node = this.nodeAt(path);
    // The parser's objects have no prototype, which would make them unequal to any other.
    return node && structuredClone(getNodeValue(node));
  }

  /** A last segment of -1 appends to an array. */
  set(path: JSONPath, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions: this.formatting }));
  }

  /** Also removes each container that this leaves empty. */
  remove(path: JSONPath): void {
    const found = this.nodeAt(path);
    const node = found?.parent?.type === 'property' ? found.parent : found;
    const container = node?.parent;
    if (!node || !container?.children) return;
    const index = container.children.indexOf(node);
    const [before, after] = [container.children[index - 1], container.children[index + 1]];
    if (before) this.cut(before.offset + before.length, node.offset + node.length);
    else if (after) this.cut(node.offset, after.offset);
    else if (path.length > 1) this.remove(path.slice(0, -1));
    else this.cut(container.offset + 1, container.offset + container.length - 1);
  }

  /** Keeps the comments in the range, which belong to the neighbours. */
  private cut(from: number, to: number): void {
    const scanner = createScanner(this.text.slice(from, to));
    let comments = '';
    while (scanner.getPosition() < to - from) {
      scanner.scan();
      const token = this.text.slice(from + scanner.getTokenOffset(), from + scanner.getPosition());
      if (token.startsWith('/')) comments += ` ${token}${this.formatting.eol}`;
    }
    this.text = this.text.slice(0, from) + comments + this.text.slice(to);
  }
}
