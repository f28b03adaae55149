import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { filePath, pathOf } from '../../src/contract/agent-routes.ts';
import { assetName } from '../../src/contract/form-assets.ts';
import { formatBytes, limits } from '../../src/contract/limits.ts';
import type { Client } from '../client.ts';
import { usageError } from '../command.ts';

export interface LocalFile {
  id: string;
  name: string;
  content: Buffer;
}

/** Why this path cannot be sent, if it cannot. */
export function localFileProblem(path: string): string | undefined {
  if (!existsSync(path)) return `does not exist; check the path, which is read from ${process.cwd()}`;
  try {
    accessSync(path, constants.R_OK);
  } catch {
    return 'cannot be read; check its permissions';
  }
  const stats = statSync(path);
  if (!stats.isFile()) return 'is not a file; name one file';
  if (stats.size <= limits.fileBytes) return undefined;
  return `is larger than the limit of ${formatBytes(limits.fileBytes)} for a file; shrink it, or link to it`;
}

/** Needs no hub. The id follows from the event and the content, so a repeat under the same `--id` is the same request. */
export function readLocalFile(flag: string, path: string, eventId: string): LocalFile {
  const problem = localFileProblem(path);
  if (problem) throw usageError(`${flag} ${path} ${problem}.`);
  const name = assetName(basename(path));
  const content = readFileSync(path);
  const digest = createHash('sha256').update(`${eventId}/${name}/`).update(content).digest('hex');
  return { id: `fil_${digest.slice(0, 32)}`, name, content };
}

/** Call it before publishing the event that names the files. */
export async function uploadFiles(client: Client, files: LocalFile[]): Promise<void> {
  for (const { id, name, content } of files) {
    const path = `${pathOf(filePath, id)}?name=${encodeURIComponent(name)}`;
    await client.request('PUT', path, { body: content });
  }
}
