import { closeSync, fsyncSync, openSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export function syncPath(path: string): void {
  // Windows can neither open nor sync a folder, and syncs only what is open for writing.
  const onWindows = process.platform === 'win32';
  if (onWindows && statSync(path).isDirectory()) return;
  const descriptor = openSync(path, onWindows ? 'r+' : 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function syncTree(folder: string): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) syncPath(join(folder, name));
  syncPath(folder);
}
