import { version } from '../src/contract/version.ts';

export interface Catalogue {
  /** Each command's summary by name; an unlisted one has none. */
  summaries: Record<string, string>;
  run(name: string, args: string[]): void;
}

/** The commands that each program leads to: the first, unless its first argument names another. */
export const programs: Record<string, string[]> = {
  notify: [],
  'notify-done': ['send'],
  'notify-ask': ['ask'],
  'ask-form': ['form', 'wait', 'cancel'],
};

const groups: Record<string, string[]> = {
  'Reach a person': ['send', 'ask', 'form', 'wait', 'cancel', 'status', 'ack', 'clear', 'run'],
  'Connect agents': ['setup', 'hook', 'mcp', 'cost', 'monitor', 'watch'],
  'Connect machines': ['login', 'sidecar', 'worker'],
};

function overview(summaries: Catalogue['summaries']): string {
  const grouped = Object.values(groups).flat();
  const others = Object.keys(summaries).filter((name) => name !== 'serve' && !grouped.includes(name));
  const sections = Object.entries({ ...groups, 'Run the hub': ['serve', ...others] }).map(([heading, names]) => {
    const lines = names.filter((name) => summaries[name]).map((name) => `  ${name.padEnd(8)} ${summaries[name]}\n`);
    return `${heading}\n${lines.join('')}\n`;
  });
  return `notify COMMAND [FLAGS]\n\n${sections.join('')}\`notify COMMAND --help\` describes a command.\n`;
}

export function launch(program: string, argv: string[], { summaries, run }: Catalogue): void {
  const [first = '', ...rest] = argv;
  const [main, ...alsoReached] = programs[program] ?? [];
  const isCommand = (name = ''): boolean => Object.hasOwn(summaries, name);

  if (first === '--version' || (!main && (first === '-v' || first === 'version'))) process.stdout.write(`${version}\n`);
  else if (main && !alsoReached.includes(first)) run(main, argv);
  else if (isCommand(first)) run(first, rest);
  else if (first === 'help' && isCommand(rest[0])) run(String(rest[0]), ['--help']);
  else if (['--help', '-h', 'help'].includes(first)) process.stdout.write(overview(summaries));
  else {
    const problem = first ? `notify: ${JSON.stringify(first)} is not a command.\n\n` : '';
    process.stderr.write(problem + overview(summaries));
    process.exitCode = 2;
  }
}
