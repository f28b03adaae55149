export const KB = 1024;
export const MB = 1024 * KB;

/** Characters are code points. */
export const limits = {
  titleChars: 250,
  messageBytes: 64 * KB,
  labelChars: 80,
  nameChars: 64,
  urlChars: 2048,
  detailBytes: 512 * KB,
  formFields: 200,
  fieldOptions: 1000,
  htmlBlockBytes: 512 * KB,
  specBytes: 4 * MB,
  fileBytes: 20 * MB,
  eventFilesBytes: 100 * MB,
  jsonDepth: 32,
  jsonEntries: 10_000,
  /** A whole spec, with room for the rest of the event. */
  eventBodyBytes: 5 * MB,
  /** Any other JSON request. */
  bodyBytes: 256 * KB,
  lifeSeconds: 365 * 86_400,
  waitSeconds: 50,
  pageItems: 200,
} as const;

export const defaults = {
  hubUrl: 'http://127.0.0.1:8096',
  title: 'Claude Code',
  askSeconds: 180,
  ttlSeconds: 86_400,
  waitSeconds: 25,
  pageItems: 50,
} as const;

export function countChars(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}

export function fitsChars(text: string, max: number): boolean {
  return text.length <= max || (text.length <= 2 * max && countChars(text) <= max);
}

function countBytes(text: string): number {
  return new TextEncoder().encode(text).length;
}

export function fitsBytes(text: string, max: number): boolean {
  // One UTF-16 unit takes one to three bytes, so most texts need no encoding.
  return text.length * 3 <= max || (text.length <= max && countBytes(text) <= max);
}

export function formatBytes(bytes: number): string {
  if (bytes >= MB) return `${Number((bytes / MB).toFixed(1))} MB`;
  return bytes >= KB ? `${Math.round(bytes / KB)} KB` : `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
}
