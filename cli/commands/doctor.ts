import { defineCommand, exitCodes, expectArgs, jsonOption } from '../command.ts';
import { examine } from '../doctor/examine.ts';
import { type Finding, formatFinding, summarize } from '../doctor/finding.ts';
import { print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: ['doctor [--test]'],
  about: `Check the whole path from this machine to your phone.
Each finding comes with its fix. It exits 1 if a check failed, and sends nothing without --test.`,
  options: {
    test: { type: 'boolean', help: 'Send a test to each device and channel, and wait for word of it' },
    json: jsonOption,
  },
  async run({ test = false, json }, args) {
    expectArgs(args);
    const findings: Finding[] = [];
    for await (const finding of examine(test)) {
      findings.push(finding);
      if (!json) await print(formatFinding(finding));
    }
    const ok = findings.every(({ status }) => status !== 'failed');
    await (json ? printJson({ ok, findings }) : print(`\n${summarize(findings)}`));
    return ok ? exitCodes.done : exitCodes.failed;
  },
});
