import { File as FileIcon, Paperclip, RotateCw, X } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { acceptProblem, withExtension } from '../../src/contract/file-types.ts';
import { type FileField, maxFieldFiles } from '../../src/contract/form.ts';
import { mintId } from '../../src/contract/ids.ts';
import { formatBytes, limits } from '../../src/contract/limits.ts';
import { IconButton } from '../ui/button.tsx';
import type { ControlProps } from './control.ts';
import type { Draft, Slot } from './draft.ts';
import type { DraftFile } from './entry.ts';
import { removeFile, startUpload, uploads } from './uploads.ts';

function Thumbnail({ blob }: { blob?: Blob }): VNode {
  const [broken, setBroken] = useState(false);
  const url = useMemo(() => (blob?.type.startsWith('image/') ? URL.createObjectURL(blob) : ''), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <span class="form-thumbnail">
      {url && !broken ? (
        <img src={url} alt="" decoding="async" onError={() => setBroken(true)} />
      ) : (
        <FileIcon size={20} />
      )}
    </span>
  );
}

function FileRow({ slot, file, onRemove }: { slot: Slot; file: DraftFile; onRemove: () => void }): VNode {
  const upload = uploads.get(file.id);
  const failure =
    upload || file.uploaded ? upload?.failure.value : 'The upload was cut off. Remove it and add it again';
  return (
    <li class="row form-file">
      <Thumbnail blob={upload?.blob} />
      <div class="grow">
        <div class="truncate">{file.name}</div>
        {file.uploaded || failure ? (
          <div class={failure ? 'form-problem' : 'muted small'}>{failure ?? formatBytes(file.size)}</div>
        ) : (
          <progress aria-label={`Uploading ${file.name}`} value={upload?.progress.value} />
        )}
      </div>
      {failure && upload && (
        <IconButton label={`Retry ${file.name}`} icon={RotateCw} onClick={() => startUpload(slot, file, upload.blob)} />
      )}
      <IconButton label={`Remove ${file.name}`} icon={X} onClick={onRemove} />
    </li>
  );
}

function sizeProblem(name: string, size: number, draft: Draft): string | undefined {
  if (size > limits.fileBytes) return `${name} is larger than the limit of ${formatBytes(limits.fileBytes)}`;
  const files = [...draft.slots.values()].flatMap(({ entry }) => entry.peek().files ?? []);
  if (files.reduce((sum, file) => sum + file.size, size) <= limits.eventFilesBytes) return undefined;
  return `${name} would take this form past its limit of ${formatBytes(limits.eventFilesBytes)}`;
}

export function FileControl({ slot, aria, draft }: ControlProps<FileField> & { draft: Draft }): VNode {
  const { field, entry } = slot;
  const { files = [] } = entry.value;
  const { max = maxFieldFiles } = field;
  const [refusals, setRefusals] = useState<string[]>([]);

  function add(blob: File): string | undefined {
    const name = withExtension(blob.name, blob.type);
    const problem = acceptProblem(field.accept, name) ?? sizeProblem(name, blob.size, draft);
    if (problem) return problem;
    if (max === 1 && files[0]) removeFile(slot, files[0].id);
    const { files: kept = [] } = entry.peek();
    if (kept.length >= max) return `${name} was left out: this field takes at most ${max}`;
    const file = { id: mintId('file'), name, size: blob.size, uploaded: false };
    startUpload(slot, file, blob);
    slot.change({ files: [...kept, file] });
    return undefined;
  }

  function pick(input: HTMLInputElement): void {
    setRefusals(Array.from(input.files ?? []).flatMap((blob) => add(blob) ?? []));
    // Otherwise picking the same file again would raise no event.
    input.value = '';
  }

  function remove(id: string): void {
    removeFile(slot, id);
    document.getElementById(aria.id)?.focus();
  }

  const invitation = max === 1 ? (files.length ? 'Replace the file' : 'Add a file') : 'Add files';
  return (
    <>
      {files.length > 0 && (
        <ul class="list form-options">
          {files.map((file) => (
            <FileRow key={file.id} slot={slot} file={file} onRemove={() => remove(file.id)} />
          ))}
        </ul>
      )}
      {/* The input covers the box unseen, so that a tap, a drop and the keyboard all work as they do natively. */}
      <div class="form-drop">
        <input
          {...aria}
          type="file"
          name={field.key}
          accept={field.accept}
          multiple={max > 1}
          onChange={(event) => pick(event.currentTarget)}
        />
        <Paperclip size={18} />
        <span aria-hidden="true">{field.placeholder ?? invitation}</span>
      </div>
      {refusals.map((refusal) => (
        <p key={refusal} class="form-problem" role="alert">
          {refusal}.
        </p>
      ))}
    </>
  );
}
