import { specJsonSchema } from '../../src/contract/schemas/form-spec.ts';
import { awaitAnswer } from '../await-answer.ts';
import { connect } from '../client.ts';
import { defineCommand, usageError } from '../command.ts';
import { parseDuration } from '../duration.ts';
import { draftFromFlags, eventOptions, printDraft, submit } from '../event-flags.ts';
import { uploadFiles } from '../files/upload.ts';
import { prepareForm } from '../forms/prepare-form.ts';
import { reportRefused } from '../forms/refused-addresses.ts';
import { reportStripped } from '../forms/sanitizer-report.ts';
import { specSource } from '../forms/spec-source.ts';
import { note, print, printJson } from '../output.ts';
import { assertAcceptable } from '../publish.ts';

export const command = defineCommand({
  usage: [
    'form --title T [--description D] --fields JSON',
    'form [--title T] --fields-file PATH',
    'form [--title T] < PATH',
  ],
  about: `Send a form to fill in, and print FORM_ID=… and its address.
\`notify wait ID\` prints the answers as one line of JSON.

  notify form --title "Project setup" --fields '[
    {"key": "name", "label": "Project name", "type": "text", "required": true},
    {"key": "stack", "type": "select", "options": ["Vite", {"value": "next", "label": "Next.js"}]}
  ]'

Fields: text textarea number select multiselect radio checkbox slider file date
  with: key label help required default placeholder options other min max step accept
Blocks: {"type": "markdown", "text": "…"} and {"type": "html", "html": "…"}, which takes sandbox and height`,
  options: {
    description: { type: 'string', value: 'TEXT', help: 'Markdown, shown above the fields' },
    fields: { type: 'string', value: 'JSON', help: 'A list of fields, or {title, description, fields}' },
    'fields-file': { type: 'string', value: 'PATH', help: 'The same, from a file' },
    asset: {
      type: 'string',
      multiple: true,
      value: 'FILE',
      help: 'A file that the spec uses as {{asset:NAME}}; repeatable',
    },
    timeout: { type: 'string', value: 'T', help: 'How long it can be answered (default: no deadline)' },
    wait: { type: 'boolean', help: 'Go on to wait for the answers' },
    schema: { type: 'boolean', help: "Print the spec's JSON Schema, and send nothing" },
    ...eventOptions,
  },
  async run(flags, [stray]) {
    if (stray !== undefined) {
      throw usageError(
        `${JSON.stringify(stray)} belongs to no flag. Give the title with --title, and each file its own --asset.`,
      );
    }
    if (flags.schema) return printJson(specJsonSchema());
    const timeoutSeconds = flags.timeout === undefined ? undefined : parseDuration('--timeout', flags.timeout);
    const { id, title, description, asset: assetPaths } = flags;
    const source = await specSource(flags.fields, flags['fields-file']);
    const { content, files, unused } = prepareForm({ ...source, id, title, description, assetPaths });
    for (const name of unused) note(`--asset ${name} is left out: nothing in the form says {{asset:${name}}}.`);
    for (const line of reportRefused(content.fields)) note(line);

    const draft = await draftFromFlags({ ...content, timeoutSeconds }, { ...flags, id: content.id });
    if (flags['dry-run']) {
      await printDraft(draft);
      for (const line of await reportStripped(content.fields, Object.keys(content.assets ?? {}))) note(line);
      return;
    }

    await assertAcceptable(draft);
    const client = connect();
    await uploadFiles(client, files);
    const { event } = await submit(client, draft);
    const receipt = `FORM_ID=${event.id}\n${event.url}`;
    if (!flags.json) await print(receipt);
    else if (flags.wait) note(receipt);
    else await printJson(event);
    if (!URL.canParse(event.url))
      note("No hub has connected to this machine yet, so the form's link lacks its address.");
    if (flags.wait) return awaitAnswer(client, event.id, { json: flags.json });
  },
});
