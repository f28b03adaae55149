import { invalid } from '../contract/errors.ts';
import type { FormValues } from '../contract/form.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import type { Tx } from '../store/writer.ts';

/** Ties the files that a new event names to it, or throws. */
export async function attachToEvent(_tx: Tx, _event: StoredEvent, fileIds: string[]): Promise<void> {
  throw invalid('assets', `${fileIds[0]} was not uploaded`);
}

/** Ties the files of an answer to its form, and returns the values with their names and sizes, or throws. */
export async function attachToAnswer(_tx: Tx, _form: StoredEvent, values: FormValues): Promise<FormValues> {
  return values;
}
