export interface DiffRun {
  kind: 'file' | 'added' | 'removed' | 'hunk' | 'context';
  text: string;
}

const kinds = new Map<string, DiffRun['kind']>([
  ['+', 'added'],
  ['-', 'removed'],
  ['@', 'hunk'],
]);

/** The opening lines of a change to one file, which are neither removed nor added. */
const oneFile = /^(?:--- (.+\n)\+\+\+ \1|\+\+\+ (.+\n))(?=@@)/;

/** Neighbouring lines of one kind become one run, so that a long diff is a few elements. */
export function diffRuns(diff: string): DiffRun[] {
  const [head = '', edited, written] = oneFile.exec(diff) ?? [];
  const path = edited ?? written;
  const runs: DiffRun[] = path ? [{ kind: 'file', text: path }] : [];
  for (const line of diff.slice(head.length).split(/(?<=\n)/)) {
    const kind = kinds.get(line.charAt(0)) ?? 'context';
    const last = runs.at(-1);
    if (last?.kind === kind) last.text += line;
    else runs.push({ kind, text: line });
  }
  return runs;
}

/** Spells out characters that draw nothing or reorder their neighbours: what is approved must be what is read. */
export function revealHidden(text: string): string {
  return text.replace(/(?!\r\n|[\n\t])[\p{Cc}\p{Cf}]/gu, (char) => {
    return `‹U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}

/** Whether a card can show all of it. If not, it is answered on its own page. */
export function fitsCard(text: string): boolean {
  return text.length <= 700 && text.split('\n').length <= 14;
}
