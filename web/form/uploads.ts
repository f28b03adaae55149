import { type Signal, signal } from '@preact/signals';
import { filePath, pathOf } from '../../src/contract/agent-routes.ts';
import type { ErrorBody } from '../../src/contract/errors.ts';
import { hubUrl } from '../data/api.ts';
import type { Slot } from './draft.ts';
import type { DraftFile } from './entry.ts';

/** The part of an upload that a reload loses. */
interface Upload {
  blob: Blob;
  /** From 0 to 1. */
  progress: Signal<number>;
  failure: Signal<string | undefined>;
  request?: XMLHttpRequest;
  done: Promise<void>;
}

export const uploads = new Map<string, Upload>();

/** One at a time: files finish sooner that way, and the browser keeps connections free for the rest of the app. */
let queue = Promise.resolve();

/** Resolves to why it failed, if it did. `fetch` reports no upload progress. */
function put({ id, name }: DraftFile, upload: Upload): Promise<string | undefined> {
  const request = new XMLHttpRequest();
  upload.request = request;
  request.open('PUT', hubUrl(`${pathOf(filePath, id)}?name=${encodeURIComponent(name)}`));
  request.responseType = 'json';
  request.upload.onprogress = ({ loaded, total }) => {
    upload.progress.value = total ? loaded / total : 0;
  };
  return new Promise((resolve) => {
    request.onloadend = () => {
      const reply = request.response as Partial<ErrorBody & { id: string }> | null;
      const byProxy = request.status === 413 ? 'The proxy in front of the hub takes no file this large' : undefined;
      resolve(reply?.id === id ? undefined : (reply?.error?.message ?? byProxy ?? 'The hub is out of reach'));
    };
    request.send(upload.blob);
  });
}

/** Starts an upload, or starts it again: its id makes a repeat harmless. */
export function startUpload(slot: Slot, file: DraftFile, blob: Blob): void {
  const upload: Upload = uploads.get(file.id) ?? { blob, progress: signal(0), failure: signal(), done: queue };
  upload.progress.value = 0;
  upload.failure.value = undefined;
  uploads.set(file.id, upload);
  queue = queue.then(async () => {
    if (!uploads.has(file.id)) return;
    upload.failure.value = await put(file, upload);
    if (upload.failure.peek()) return;
    const files = slot.entry
      .peek()
      .files?.map((other) => (other.id === file.id ? { ...other, uploaded: true } : other));
    slot.change({ files });
  });
  upload.done = queue;
}

export function removeFile(slot: Slot, id: string): void {
  uploads.get(id)?.request?.abort();
  uploads.delete(id);
  slot.change({ files: slot.entry.peek().files?.filter((file) => file.id !== id) });
}

/** Gives failed uploads one more try, and resolves when none is under way. */
export async function finishUploads(slots: Slot[]): Promise<void> {
  for (const slot of slots) {
    for (const file of slot.entry.peek().files ?? []) {
      const upload = uploads.get(file.id);
      if (upload?.failure.peek()) startUpload(slot, file, upload.blob);
    }
  }
  await Promise.all(slots.flatMap(({ entry }) => entry.peek().files?.map(({ id }) => uploads.get(id)?.done) ?? []));
}
