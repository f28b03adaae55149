import { contentsOf, describeContents, progressMeter } from '../backup-report.ts';
import { defineCommand, expectArgs, jsonOption } from '../command.ts';
import { formatTime } from '../format.ts';
import { homePath } from '../home.ts';
import { print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: ['restore FILE [--check]'],
  about: `Fill an empty hub from a backup.
Stop the hub first. The backup goes into NOTIFY_DATABASE_URL if that is set, else into NOTIFY_HOME.`,
  options: { check: { type: 'boolean', help: 'Only check that FILE is whole and readable' }, json: jsonOption },
  async run(flags, args) {
    const [file] = expectArgs(args, 'FILE');
    const { restore } = await import('../../src/programs/restore.ts');
    const meter = progressMeter();
    const restoring = restore({ home: homePath(), file, checkOnly: flags.check, report: meter.show });
    const contents = contentsOf(await restoring.finally(meter.clear));
    if (flags.json) return printJson(contents);
    const what = `${describeContents(contents)} from ${formatTime(contents.createdAt)}`;
    return print(flags.check ? `${file} is whole: ${what}` : `Restored ${what}. \`notify serve\` starts the hub.`);
  },
});
