import { hash } from 'node:crypto';
import { closeSync, constants, existsSync, openSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { usageError } from '../../command.ts';
import { type LocalFile, localFileProblem } from '../../files/upload.ts';
import { homePath } from '../../home.ts';

/** macOS refuses a symbolic link anywhere in the path. Node has no name for this flag. */
const noFollowAny = 0x2000_0000;

function isInside(folder: string, path: string): boolean {
  const route = relative(realpathSync.native(folder), path);
  return !isAbsolute(route) && route.split(sep)[0] !== '..';
}

function isAttachable(realPath: string): boolean {
  return isInside('.', realPath) && !(existsSync(homePath()) && isInside(homePath(), realPath));
}

/** One message for a missing file and a forbidden one, so that the tool tells nothing of what lies outside. */
function refusal(path: string): Error {
  return usageError(
    `${path} is not a file inside the working folder, ${process.cwd()}. Copy it there, and name the copy.`,
  );
}

/** The caller can swap a link between our check and our read, so the file that was opened is what gets checked. */
function readInside(path: string): Buffer {
  const realPath = existsSync(path) ? realpathSync.native(path) : undefined;
  if (!realPath || !isAttachable(realPath)) throw refusal(path);
  const problem = localFileProblem(realPath);
  if (problem) throw usageError(`${path} ${problem}.`);
  const file = openSync(realPath, constants.O_RDONLY | (process.platform === 'darwin' ? noFollowAny : 0));
  try {
    if (process.platform === 'linux' && !isAttachable(readlinkSync(`/proc/self/fd/${file}`))) throw refusal(path);
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/**
 * This server runs outside the agent's sandbox, and must not read for it what it could not. Throws unless every path
 * leads into the working folder, and returns the check that the files about to be sent are those.
 */
export function admitFiles(paths: string[]): (files: LocalFile[]) => void {
  const digestOf = (content: Buffer): string => hash('sha256', content);
  const admitted = new Set(paths.map((path) => digestOf(readInside(path))));
  return (files) => {
    const changed = files.find(({ content }) => !admitted.has(digestOf(content)));
    if (changed) throw usageError(`${changed.name} changed while it was being read. Try again.`);
  };
}
