import { counted, oneLine } from '../format.ts';

export interface Finding {
  /** What was checked, as in `clock` or `device`. */
  check: string;
  /** Which one, where there can be several. */
  name?: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  /** With every status but `ok`: what to do. */
  fix?: string;
}

export type Outcome = Pick<Finding, 'status' | 'detail' | 'fix'>;

export const ok = (detail: string): Outcome => ({ status: 'ok', detail });
export const warning = (detail: string, fix: string): Outcome => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): Outcome => ({ status: 'failed', detail, fix });
export const skipped = (detail: string, fix: string): Outcome => ({ status: 'skipped', detail, fix });

/** The client's errors say what happened on their first line, and what to do on the others. */
export function failureOf(error: unknown, otherwise: string): Outcome {
  const [detail = '', ...advice] = (error instanceof Error ? error.message : String(error)).split('\n');
  return failed(detail, advice.join('\n') || otherwise);
}

const marks = { ok: 'ok', warning: 'WARN', failed: 'FAIL', skipped: 'skip' };

export function formatFinding({ check, name, status, detail, fix }: Finding): string {
  const head = `${marks[status].padEnd(6)}${check.padEnd(9)}`;
  const advice = fix?.split('\n').map((line) => ' '.repeat(head.length) + oneLine(line)) ?? [];
  return [head + oneLine(name ? `${name}: ${detail}` : detail), ...advice].join('\n');
}

export function summarize(findings: Finding[]): string {
  const parts = (['failed', 'warning', 'skipped'] as const).flatMap((status) => {
    const count = findings.filter((finding) => finding.status === status).length;
    if (count === 0) return [];
    return status === 'warning' ? counted(count, status) : `${count} ${status}`;
  });
  return parts.length ? `${parts.join(', ')}.` : 'All checks passed.';
}
