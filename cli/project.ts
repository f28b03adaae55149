import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** The top folder of the git checkout or worktree that holds `folder`. Running git would double a send's time. */
export function findGitRoot(folder: string): string | undefined {
  if (statSync(join(folder, '.git'), { throwIfNoEntry: false })) return folder;
  return dirname(folder) === folder ? undefined : findGitRoot(dirname(folder));
}

/** A linked worktree goes by its repository's name. Its `.git` file reads `gitdir: REPO/.git/worktrees/NAME`. */
function repositoryName(root: string): string {
  const mark = join(root, '.git');
  const link = statSync(mark).isFile() ? readFileSync(mark, 'utf8') : '';
  const gitFolder = /^gitdir: (.+)[\\/]worktrees[\\/][^\\/]+$/.exec(link.trim())?.[1];
  if (!gitFolder) return basename(root);
  const path = resolve(root, gitFolder);
  return basename(path).startsWith('.') ? basename(dirname(path)) : basename(path, '.git');
}

/** Nothing in a folder that was deleted or cannot be read: that must not fail a send. */
export function projectOf(cwd = '.'): string | undefined {
  try {
    const folder = resolve(cwd);
    const root = findGitRoot(folder);
    return (root ? repositoryName(root) : basename(folder)) || undefined;
  } catch {
    return undefined;
  }
}
