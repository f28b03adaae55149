import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Activity } from '../../cli/agents/monitor/activity.ts';
import { describeTally } from '../../cli/agents/transcript-facts.ts';
import { readLines } from '../../cli/agents/transcripts/lines.ts';
import { Tally } from '../../cli/agents/transcripts/tally.ts';
import { damagedJson, garbled, seeded } from '../support/fuzz.ts';
import { lines } from '../support/transcripts.ts';

const folder = mkdtempSync(join(tmpdir(), 'notify-damage-'));
afterAll(() => rmSync(folder, { recursive: true }));
const path = join(folder, 'one.jsonl');

const iterations = [{ type: 'advisor_message', model: 'claude-opus-5', input_tokens: 3 }];
const samples = [
  lines.prompt('Go'),
  lines.response({ input_tokens: 5, cache_creation: { ephemeral_1h_input_tokens: 2 }, iterations }),
  lines.call('one', 'MultiEdit', { file_path: 'a.ts', edits: [{ old_string: 'a', new_string: 'b' }] }),
  lines.result('one', 'No such file', true),
  lines.closing('Done'),
  lines.turnEnd(),
  lines.compaction(9),
  lines.title('Fix the cart'),
].map((line) => ({ ...line, timestamp: '2027-01-01T00:00:00Z' }));

/** Each line is whole, has odd values, or is no longer JSON. A sound response ends it. */
const transcript = fc
  .tuple(
    ...samples.map((line) => {
      const whole = JSON.stringify(line);
      return fc.oneof(fc.constant(whole), { weight: 3, arbitrary: damagedJson(line) }, garbled(whole));
    }),
  )
  .map((damaged) => [...damaged, JSON.stringify(lines.response({ output_tokens: 1000 }))].join('\n'));

test('whatever the lines before it hold, a response is counted, and the cost line has real numbers', () => {
  const property = fc.property(transcript, (text) => {
    writeFileSync(path, text);
    const tally = new Tally(path);
    tally.update();
    expect(tally.totals({}).tokens.output).toBeGreaterThanOrEqual(1000);
    expect(describeTally(tally, { prices: {}, share: true }).cost).toMatch(
      /^Claude Code( · \$\d+\.\d\d)? · [\d.]+[kM] tokens · \d/,
    );
  });
  fc.assert(property, seeded(300));
});

test('whatever the lines before it hold, the monitor sees a response as work', () => {
  const property = fc.property(transcript, fc.boolean(), (text, isHistory) => {
    writeFileSync(path, text);
    const activity = new Activity({ stallMs: 1, longTurnMs: 1, costStepUsd: 0 });
    function visit(line, offset) {
      for (const alert of [...activity.take(line, offset, 0, isHistory), ...activity.tick(9, false)]) {
        expect(alert).toMatchObject({ text: expect.any(String), detail: expect.any(String) });
      }
    }
    readLines(path, { from: 0, to: Buffer.byteLength(text), visit });
    expect(activity.state).toBe('working');
  });
  fc.assert(property, seeded(300));
});
