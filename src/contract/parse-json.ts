import { type ApiError, formatPath, invalid } from './errors.ts';
import { limits } from './limits.ts';

const loneSurrogate = /\p{Surrogate}/u;

/** Postgres can store neither, and JSON escapes can spell both. */
export function unstorable(text: string): string | undefined {
  if (text.includes('\0')) return 'holds a NUL character; remove it';
  return loneSurrogate.test(text) ? 'holds a lone surrogate (half of a UTF-16 pair); send whole characters' : undefined;
}

function tooDeep(): ApiError {
  return invalid('', `the JSON is nested deeper than ${limits.jsonDepth} levels`);
}

/** JSON.parse would spend most of a second on megabytes of brackets before they could be refused. */
function opensTooDeep(text: string): boolean {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length && depth <= limits.jsonDepth; at++) {
    const char = text[at];
    if (char === '\\') at++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && (char === '[' || char === '{')) depth++;
    else if (!quoted && (char === ']' || char === '}')) depth--;
  }
  return depth > limits.jsonDepth;
}

function findFault(value: unknown, path: PropertyKey[]): ApiError | undefined {
  if (typeof value === 'string') {
    const problem = unstorable(value);
    return problem ? invalid(formatPath(path), problem) : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  if (path.length >= limits.jsonDepth) return tooDeep();
  const isList = Array.isArray(value);
  const keys = isList && value.length > limits.jsonEntries ? undefined : Object.keys(value);
  if (!keys || keys.length > limits.jsonEntries) {
    return invalid(formatPath(path), `holds more than the limit of ${limits.jsonEntries} entries`);
  }
  for (const key of keys) {
    const problem = isList ? undefined : unstorable(key);
    if (problem) return invalid(formatPath(path), `a property name ${problem}`);
    path.push(isList ? Number(key) : key);
    const fault = findFault((value as Record<string, unknown>)[key], path);
    if (fault) return fault;
    path.pop();
  }
  return undefined;
}

/** Refuses a value that is too deep or too wide, or holds text that cannot be stored. */
export function assertStorable(value: unknown): void {
  const fault = findFault(value, []);
  if (fault) throw fault;
}

/** Reads a request body. An empty one is `{}`. */
export function parseJson(text: string): unknown {
  if (text.length > limits.bodyBytes && opensTooDeep(text)) throw tooDeep();
  let value: unknown;
  try {
    value = JSON.parse(text || '{}');
  } catch (error) {
    throw invalid('', `the body is not valid JSON: ${(error as Error).message}`);
  }
  assertStorable(value);
  return value;
}
