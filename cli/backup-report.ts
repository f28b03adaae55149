import type { BackupHeader, BackupProgress } from '../src/contract/backup.ts';
import { formatBytes } from '../src/contract/limits.ts';
import { counted } from './format.ts';
import { note } from './output.ts';

/** Shows progress on stderr: in place on a terminal, and as a line now and then in a log. */
export function progressMeter(): { show(stage: string, progress: BackupProgress): void; clear(): void } {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? 100 : 5000;
  let shownAt = Date.now();
  return {
    show(stage, { rows, totalRows, fileBytes, totalFileBytes }) {
      if (Date.now() - shownAt < everyMs) return;
      shownAt = Date.now();
      const line = `${stage}: ${rows} of ${totalRows} rows, ${formatBytes(fileBytes)} of ${formatBytes(totalFileBytes)} of files`;
      if (stderr.isTTY) stderr.write(`\r${line}\x1b[K`);
      else note(line);
    },
    clear() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}

type Contents = Pick<BackupHeader, 'createdAt' | 'version' | 'fileBytes'> &
  Record<'events' | 'devices' | 'files', number>;

export function contentsOf({ createdAt, version, tables, fileBytes }: BackupHeader): Contents {
  const [events = 0, devices = 0, files = 0] = [tables.events?.rows, tables.devices?.rows, tables.files?.rows];
  return { createdAt, version, events, devices, files, fileBytes };
}

export function describeContents({ events, devices, files, fileBytes }: Contents): string {
  return `${counted(events, 'event')}, ${counted(devices, 'device')} and ${counted(files, 'file')} (${formatBytes(fileBytes)})`;
}
