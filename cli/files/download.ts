import { createWriteStream, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { filePath, pathOf } from '../../src/contract/agent-routes.ts';
import type { HubEvent } from '../../src/contract/event.ts';
import { type AnsweredFile, isAnsweredFiles } from '../../src/contract/form.ts';
import { type Client, isTransient, patienceMs } from '../client.ts';
import { CliError } from '../command.ts';
import { pause } from '../duration.ts';
import { homePath } from '../home.ts';
import { UnreachableError } from '../unreachable.ts';

const retryDelaysMs = [200, 1000, 2000, 4000, 8000, 15_000];

/** One path segment that every common file system takes. Those allow 255 bytes. */
export function safeName(name: string): string {
  const plain = name
    .replace(/[\p{Cc}\p{Bidi_Control}/\\<>:"|?*]/gu, '_')
    .replace(/[. ]$/, '_')
    .replace(/^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|$)/i, '_');
  const extension = extname(plain).length <= 12 ? extname(plain) : '';
  const stem = Array.from(plain.slice(0, plain.length - extension.length));
  while (Buffer.byteLength(stem.join('') + extension) > 200) stem.pop();
  return stem.join('') + extension;
}

async function download(client: Client, file: AnsweredFile, path: string, signal?: AbortSignal): Promise<void> {
  const response = await client.stream('GET', pathOf(filePath, file.id), { timeoutMs: 10 * patienceMs(), signal });
  // Two waits may run at once, and one may be killed: the path only ever holds a whole file.
  const draft = `${path}.${Math.random().toString(36).slice(2)}.part`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await pipeline(response, createWriteStream(draft, { mode: 0o600 }));
    if (statSync(draft).size !== file.size) throw new UnreachableError(client.connection, 'the download was cut short');
    renameSync(draft, path);
  } catch (error) {
    response.destroy();
    rmSync(draft, { force: true });
    const fault = error as NodeJS.ErrnoException;
    throw ['ECONNRESET', 'ETIMEDOUT'].includes(fault.code ?? '')
      ? UnreachableError.from(client.connection, fault)
      : error;
  }
}

async function fetchFile(client: Client, formId: string, file: AnsweredFile, signal?: AbortSignal): Promise<string> {
  // A folder for each file, so that two of one name keep that name.
  const path = homePath('uploads', safeName(formId), safeName(file.id), safeName(file.name));
  for (let retries = 0; statSync(path, { throwIfNoEntry: false })?.size !== file.size; retries++) {
    await download(client, file, path, signal).catch((error: Error) => {
      const delayMs = retryDelaysMs[retries];
      if (delayMs !== undefined && isTransient(error)) return pause(delayMs, signal);
      throw new CliError(
        `could not save ${JSON.stringify(file.name)}: ${error.message}\nThe answer is kept; run \`notify wait ${formId}\` again.`,
      );
    });
  }
  return path;
}

/** A form's values as an agent gets them: each file is saved on this machine, and is `{name, repoPath, url}`. */
export async function downloadAnswer(
  client: Client,
  event: HubEvent,
  signal?: AbortSignal,
): Promise<Record<string, unknown>> {
  const values: Record<string, unknown> = { ...event.answer?.values };
  for (const [key, value] of Object.entries(event.answer?.values ?? {})) {
    if (!isAnsweredFiles(value)) continue;
    const saved = [];
    for (const file of value) {
      saved.push({ name: file.name, repoPath: await fetchFile(client, event.id, file, signal), url: file.url });
    }
    values[key] = saved;
  }
  return values;
}
