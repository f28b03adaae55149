import mime from 'mime';

/** The name alone decides a file's type, so that the browser and the hub agree on it. */
export function typeOfFile(name: string): string {
  return (name.includes('.') && mime.getType(name)) || 'application/octet-stream';
}

/** Some Android pickers give a name without its extension. */
export function withExtension(name: string, type: string): string {
  const extension = name.includes('.') || type === 'application/octet-stream' ? null : mime.getExtension(type);
  return extension ? `${name}.${extension}` : name;
}

function matches(entry: string, name: string): boolean {
  if (entry.startsWith('.')) return name.endsWith(entry);
  if (entry.endsWith('/*')) return entry === '*/*' || typeOfFile(name).startsWith(entry.slice(0, -1));
  // Some types have two names, as audio/wav and audio/wave do.
  return typeOfFile(name) === entry || Boolean(mime.getAllExtensions(entry)?.has(name.split('.').at(-1) ?? ''));
}

/** Why a file field's `accept` refuses this file, if it does. */
export function acceptProblem(accept: string | undefined, name: string): string | undefined {
  const entries = accept?.split(',').map((entry) => entry.trim().toLowerCase());
  if (!entries || entries.some((entry) => matches(entry, name.toLowerCase()))) return undefined;
  return `${name} is not a kind of file that this field takes (${entries.join(', ')})`;
}
