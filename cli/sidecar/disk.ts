import { closeSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { ApiError } from '../../src/contract/errors.ts';
import { writeFileAtomically } from '../home.ts';

/** A new or renamed file survives a power cut only once its folder is synced. Windows cannot open a folder. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function makeFolder(folder: string): string {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) syncFolder(dirname(folder));
  return folder;
}

export function writeDurably(path: string, content: string | Uint8Array): void {
  writeFileAtomically(path, content);
  syncFolder(dirname(path));
}

/** The refusal that a full disk amounts to. Any other failure is itself. */
export function asDiskRefusal(error: unknown): unknown {
  if (!['ENOSPC', 'EDQUOT', 'EFBIG'].includes((error as NodeJS.ErrnoException).code ?? '')) return error;
  return new ApiError(
    'storage_full',
    "this machine's disk is full, so the outbox took nothing; free some space and try again",
  );
}
