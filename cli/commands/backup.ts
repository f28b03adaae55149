import { renameSync, rmSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { BackupError, type BackupHeader, backupPath, readBackup } from '../../src/contract/backup.ts';
import { KB } from '../../src/contract/limits.ts';
import { contentsOf, describeContents, progressMeter } from '../backup-report.ts';
import { connect } from '../client.ts';
import { CliError, defineCommand, expectArgs, jsonOption, usageError } from '../command.ts';
import { print, printJson } from '../output.ts';
import { syncFolder } from '../sidecar/disk.ts';

/** The hub is silent while it fixes its rows. */
const patienceMs = 120_000;

/** Reads the backup as it is saved, since behind a proxy a download that was cut off can look finished. */
async function download(draft: FileHandle): Promise<BackupHeader> {
  const response = await connect('admin').stream('GET', backupPath, { timeoutMs: patienceMs });
  async function* saved(): AsyncGenerator<Buffer> {
    for await (const bytes of response) {
      await draft.appendFile(bytes);
      yield bytes;
    }
  }
  const text = pipeline(saved, createGunzip({ chunkSize: 256 * KB }), () => {}).setEncoding('utf8');
  const meter = progressMeter();
  try {
    const header = await readBackup(text, { progress: (progress) => meter.show('Backing up', progress) });
    await draft.sync();
    return header;
  } catch (error) {
    const cause = `${error instanceof BackupError ? 'what the hub sent ' : ''}${(error as Error).message}`;
    throw new CliError(`Nothing was saved: ${cause}. Check the free space here and the hub's log, and try again.`);
  } finally {
    meter.clear();
    response.destroy();
  }
}

export const command = defineCommand({
  usage: ['backup FILE'],
  about: `Save everything that the running hub holds to one file.
FILE is replaced only once the new backup is whole. It holds the hub's keys, so only you can read it.`,
  options: { json: jsonOption },
  async run(flags, args) {
    const file = resolve(expectArgs(args, 'FILE')[0]);
    if (args[0] === '-' || statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
      throw usageError(`${args[0]} is not a plain file. Name the file to write, as in hub.backup.`);
    }
    const draftPath = `${file}.${process.pid}.partial`;
    const draft = await open(draftPath, 'ax', 0o600).catch(({ code }: NodeJS.ErrnoException) => {
      throw new CliError(`Cannot write in ${dirname(file)} (${code}). Choose a folder that exists and is yours.`);
    });
    const discard = (): void => rmSync(draftPath, { force: true });
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      process.once(signal, () => {
        discard();
        process.kill(process.pid, signal);
      });
    }
    try {
      const contents = contentsOf(await download(draft).finally(() => draft.close()));
      renameSync(draftPath, file);
      syncFolder(dirname(file));
      await (flags.json ? printJson({ file, ...contents }) : print(`Saved ${describeContents(contents)} to ${file}`));
    } finally {
      discard();
    }
  },
});
