import { chmodSync, existsSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CliError } from '../../command.ts';
import { writeFileAtomically } from '../../home.ts';

/** One file as it is and as it should be. No text means no file. */
export interface FileChange {
  path: string;
  /** What of ours is in it, as in "the hooks". */
  holds: string;
  /** What `--dry-run` shows. The file's own lines may hold secrets. */
  preview?: string;
  before?: string;
  after?: string;
  /** By default a file keeps its mode, and a new one is private. */
  mode?: number;
  /** Its folder is ours too, and goes with it. */
  ownsFolder?: boolean;
}

const byteOrderMark = '\ufeff';

function readText(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new CliError(`${path} is not UTF-8 text. Nothing was changed; save it as UTF-8 and run this again.`);
  }
}

export function planChange(
  path: string,
  holds: string,
  edit: (text: string | undefined) => string | undefined,
): FileChange {
  const before = readText(path);
  const mark = before?.startsWith(byteOrderMark) ? byteOrderMark : '';
  const edited = edit(before?.slice(mark.length));
  return { path, holds, before, after: edited === undefined ? undefined : mark + edited };
}

export function applyChange({ path, before, after, mode, ownsFolder }: FileChange): void {
  // A running Claude Code rewrites its files often.
  if (readText(path) !== before) throw new CliError(`${path} changed meanwhile. Run this again.`);
  if (after === undefined) {
    rmSync(path);
    try {
      if (ownsFolder) rmdirSync(dirname(path));
    } catch {
      // The user has put files of their own there.
    }
    return;
  }
  // Settings are often links into a repository of dotfiles, and must stay links.
  const target = before === undefined ? path : realpathSync(path);
  const finalMode = mode ?? (before === undefined ? 0o600 : statSync(target).mode & 0o777);
  writeFileAtomically(target, after, { mode: finalMode });
  chmodSync(target, finalMode);
}
