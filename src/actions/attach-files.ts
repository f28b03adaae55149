// Both run inside the transaction that stores the event or the answer, so a refusal leaves the files free.
import { ApiError, formatPath, invalid } from '../contract/errors.ts';
import { acceptProblem } from '../contract/file-types.ts';
import { type AnsweredFile, answeredFiles, type FormValues, isAnsweredFiles } from '../contract/form.ts';
import { formatBytes, limits } from '../contract/limits.ts';
import { claimFiles, type StoredFile } from '../store/queries/files.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import type { Tx } from '../store/writer.ts';
import { personOwner } from './files.ts';

async function claim(tx: Tx, event: StoredEvent, owner: string, ids: string[]): Promise<Map<string, StoredFile>> {
  const claimed = await claimFiles(tx.db, event.id, owner, ids);
  if (claimed.reduce((sum, { size }) => sum + size, 0) > limits.eventFilesBytes) {
    const limit = formatBytes(limits.eventFilesBytes);
    throw new ApiError(
      'too_large',
      `the files together are larger than the limit of ${limit}; send fewer or smaller ones`,
    );
  }
  return new Map(claimed.map((file) => [file.id, file]));
}

function pathOfFile({ content: { assets = {}, image } }: StoredEvent, id: string): string {
  const name = Object.keys(assets).find((each) => assets[each] === id);
  return formatPath(name === undefined ? [id === image ? 'image' : 'attachment'] : ['assets', name]);
}

/** Ties the files that a new event names to it, or throws. */
export async function attachToEvent(tx: Tx, event: StoredEvent, fileIds: string[]): Promise<void> {
  const claimed = await claim(tx, event, event.owner, fileIds);
  const lost = fileIds.find((id) => !claimed.has(id));
  if (lost === undefined) return;
  throw invalid(
    pathOfFile(event, lost),
    `${lost} was not uploaded with this token, or belongs to another event; PUT it first, under an id of its own`,
  );
}

/** Ties the files of an answer to its form, and returns the values with their names and sizes, or throws. */
export async function attachToAnswer(tx: Tx, form: StoredEvent, values: FormValues): Promise<FormValues> {
  const ids = answeredFiles(values).map(({ id }) => id);
  if (!ids.length) return values;
  const claimed = await claim(tx, form, personOwner, ids);
  const attached = { ...values };
  for (const field of form.bulk?.fields ?? []) {
    const given = field.type === 'file' ? values[field.key] : undefined;
    if (field.type !== 'file' || !isAnsweredFiles(given)) continue;
    attached[field.key] = given.map(({ id }): AnsweredFile => {
      const file = claimed.get(id);
      if (!file)
        throw invalid(`values.${field.key}`, 'has a file that the hub does not have; remove it and add it again');
      const problem = acceptProblem(field.accept, file.name);
      if (problem) throw invalid(`values.${field.key}`, problem);
      return { id, name: file.name, size: file.size };
    });
  }
  return attached;
}
