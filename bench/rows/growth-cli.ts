// The commands that an agent runs. growth-operator has the rest.
import { appendLines, transcriptPath } from '../../test/support/transcripts.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import {
  answeredAsk,
  answeredForm,
  answeredWithFile,
  failedSession,
  newName,
  notify,
  pendingAsk,
  publish,
  saved,
  untilPrinted,
  type World,
} from '../growth/world.ts';

/** Runs the command with what `make` makes of the input as its last argument. */
function given(make: (world: World, input) => string | Promise<string>, ...args: string[]): Feature[2] {
  return async (world, input) => {
    const last = await make(world, input);
    return () => notify(world, [...args, last]);
  };
}

const text = (_: World, message: string): string => message;
const spec = (world: World, fields: object[]): string => saved(world, 'spec.json', JSON.stringify(fields));
const picture = (world: World, bytes: Buffer): string => saved(world, 'shot.png', bytes);
const transcript = ({ machine }: World, lines: object[]): string =>
  appendLines(transcriptPath(machine.root, newName()), ...lines);
const form = ['form', '--title', 'Review'];
const showsAsset = JSON.stringify([{ type: 'markdown', text: '![Before]({{asset:shot.png}})' }]);

const features: Feature[] = [
  [
    '`watch`, until its summary',
    'events in the history',
    (world) => () => untilPrinted(world, ['watch', '--notify=terminal'], '\x1b]', { terminal: true }),
  ],
  [
    '`watch --json`, until it has printed the unseen',
    'events in the history',
    async (world) => {
      const id = await publish(world, { kind: 'send', message: 'The newest' });
      return () => untilPrinted(world, ['watch', '--json'], id);
    },
  ],
  ['`send`', 'message', given(text, 'send', '--')],
  ['`send --dry-run`', 'message', given(text, 'send', '--dry-run', '--')],
  ['`send --image`', 'file', given(picture, 'send', 'Done', '--image')],
  [
    '`send --action-cmd`',
    'message',
    (world, message) => async () => {
      const { id } = JSON.parse(await notify(world, ['send', '--json', '--action-cmd', 'Retry::true', '--', message]));
      return () => notify(world, ['cancel', id]);
    },
  ],
  ['`ask --background`', 'message', given(text, 'ask', '--background', '--other', '--')],
  ['`form`', 'fields', given(spec, ...form, '--fields-file')],
  ['`form`', 'options', given(spec, ...form, '--fields-file')],
  ['`form`', 'HTML block', given(spec, ...form, '--fields-file')],
  ['`form --dry-run`', 'HTML block', given(spec, ...form, '--dry-run', '--fields-file')],
  ['`form --asset`', 'file', given(picture, ...form, '--fields', showsAsset, '--asset')],
  ['`wait`, for an ask', 'message', given(answeredAsk, 'wait')],
  ['`wait`, for a form', 'fields', given(answeredForm, 'wait')],
  ['`wait`, for a file', 'file', given(answeredWithFile, 'wait')],
  ['`status`', 'message', given(pendingAsk, 'status')],
  ['`cancel`', 'message', given(pendingAsk, 'cancel')],
  ['`ack`', 'events of the session', given(failedSession, 'ack', '--session')],
  ['`clear`', 'events of the session', given(failedSession, 'clear', '--session')],
  ['`cost`, with no cache', 'transcript', given(transcript, 'cost', '--transcript')],
  ['`run`', 'output', given((world, output) => saved(world, 'build.log', output), 'run', '--', 'cat')],
];

export const measure = () => measureGrowth('CLI', features);
