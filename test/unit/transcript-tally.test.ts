import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { costLine } from '../../cli/agents/cost-line.ts';
import { contextPercent } from '../../cli/agents/transcripts/context.ts';
import { Tally } from '../../cli/agents/transcripts/tally.ts';
import { seeded } from '../support/fuzz.ts';
import { appendLines, lines, subagentPath } from '../support/transcripts.ts';

const folder = mkdtempSync(join(tmpdir(), 'notify-tally-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;
const write = (...added) => appendLines(join(folder, `${count++}.jsonl`), ...added);
const { response } = lines;

/** Goes on from `earlier` as the next command would, through JSON. */
function tally(path: string, earlier?: Tally) {
  const next = new Tally(path, earlier && JSON.parse(JSON.stringify(earlier.save())));
  next.update();
  return next;
}
const totals = (...added) => tally(write(...added)).totals({});

describe('counting', () => {
  test('three rows of one message, with no request id, count once', () => {
    const rows = [1, 2, 3].map(() => response({ input_tokens: 100 }, { id: 'one' }));
    expect(totals(...rows).tokens.input).toBe(100);
  });

  test('the largest copy counts, wherever it stands', () => {
    expect(totals(...[3, 90, 40].map((n) => response({ output_tokens: n }, { id: 'one' }))).tokens.output).toBe(90);
  });

  test('sub-agents add to their session, but not their replays of it', () => {
    const path = write(response({ input_tokens: 200_000 }, { id: 'parent' }));
    appendLines(subagentPath(path, 'agent-a.jsonl'), response({ input_tokens: 200_000 }));
    const first = tally(path);
    const replay = response({ input_tokens: 999_999 }, { id: 'parent' });
    appendLines(subagentPath(path, 'workflows', 'wf_1', 'agent-b.jsonl'), replay, response({ input_tokens: 200_000 }));
    expect(tally(path).totals({}).usd).toBe(3);
    expect(tally(path, first).totals({}).usd).toBe(3);
  });

  test('a replay of a response from long ago counts nothing', () => {
    const path = write(...Array.from({ length: 100 }, (_, n) => response({ output_tokens: 1 }, { id: `m${n}` })));
    const first = tally(path);
    appendLines(path, response({ output_tokens: 1 }, { id: 'm0' }));
    expect(tally(path, first).totals({}).tokens.output).toBe(100);
  });

  test('reading in pieces, cut at any byte, gives what one reading gives', () => {
    const rows = Array.from({ length: 120 }, (_, n) => [
      response({ input_tokens: 7, output_tokens: n }, { id: `m${n >> 1}` }),
      lines.result('call', 'é'.repeat(n * 20)),
    ]);
    const whole = write(...rows.flat());
    const bytes = readFileSync(whole);
    fc.assert(
      fc.property(fc.array(fc.nat(bytes.length), { maxLength: 6 }), (cuts) => {
        const path = write();
        let [at, kept] = [0, tally(path)];
        for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
          appendFileSync(path, bytes.subarray(at, cut));
          [at, kept] = [cut, tally(path, kept)];
        }
        expect(kept.totals({})).toEqual(tally(whole).totals({}));
      }),
      seeded(15),
    );
  });

  test('a rewritten transcript is counted afresh', () => {
    const path = write(response({ output_tokens: 10 }));
    const first = tally(path);
    writeFileSync(path, readFileSync(write(lines.prompt('x'.repeat(500)), response({ output_tokens: 7 }))));
    expect(tally(path, first).totals({}).tokens.output).toBe(7);
  });

  test('a byte order mark, CRLF, damage, a huge line and a missing last newline change nothing', () => {
    const [first, second] = [1, 2].map((n) => JSON.stringify(response({ output_tokens: n })));
    const huge = JSON.stringify(lines.result('call', 'x'.repeat(3 << 20)));
    const odd = '{"type":"assistant","message":null}\n{"type":"assistant","message":{"usage":{"input_tokens":"x"}}}';
    const path = write();
    writeFileSync(path, `\ufeff${first}\r\n\r\n{"cut": \nnull\n\0\0\n${odd}\n${huge}\n${second}`);
    expect(tally(path).totals({}).tokens).toMatchObject({ input: 0, output: 3 });
  });
});

describe('prices', () => {
  const hourly = { cache_creation_input_tokens: 100_000, cache_creation: { ephemeral_1h_input_tokens: 100_000 } };
  const advisor = { type: 'advisor_message', model: 'claude-fable-5', input_tokens: 100_000 };
  test.each([
    ['one-hour cache writes', 'claude-opus-4-5', hourly, 1],
    ['cache writes with no split', 'claude-opus-4-5', { cache_creation_input_tokens: 100_000 }, 0.625],
    ['a dated id', 'claude-haiku-4-5-20251001', { output_tokens: 100_000 }, 0.5],
    ['a wide-window id', 'claude-opus-4-6[1m]', { cache_read_input_tokens: 1e6 }, 0.5],
    ['fast mode', 'claude-opus-5', { input_tokens: 100_000, speed: 'fast' }, 1],
    ['US-only inference', 'claude-opus-5', { input_tokens: 100_000, inference_geo: 'us' }, 0.55],
    ['web searches', 'claude-opus-5', { server_tool_use: { web_search_requests: 3 } }, 0.03],
    ['a prompt at the band', 'claude-sonnet-4-5', { input_tokens: 200_000 }, 0.6],
    ['a prompt past the band', 'claude-sonnet-4-5', { input_tokens: 300_000 }, 1.8],
    ['an advisor', 'claude-opus-5', { input_tokens: 100_000, iterations: [advisor] }, 1.5],
    ['a later model of a known family', 'claude-fable-5-9', { input_tokens: 1 }, null],
    ['a synthetic line', '<synthetic>', { input_tokens: 1e6 }, 0],
  ])('%s', (_, model, usage, usd) => {
    expect(totals(response(usage, { model })).usd).toBe(usd);
  });

  test('one unknown model leaves tokens and no price, until it is given one', () => {
    const kept = tally(
      write(response({ input_tokens: 200_000 }), response({ output_tokens: 1e6 }, { model: 'local' })),
    );
    expect(costLine(kept.totals({}))).toBe('Claude Code · 1.2M tokens · 0s');
    const local = { input: 0, cacheWrite5m: 0, cacheWrite1h: 0, cacheRead: 0, output: 2 };
    expect(kept.totals({ local }).usd).toBe(3);
  });

  test('the line shows input, cache writes and output, and the time from first line to last', () => {
    const usage = {
      input_tokens: 8000,
      cache_creation_input_tokens: 40_000,
      cache_read_input_tokens: 1e6,
      output_tokens: 30_000,
    };
    const rows = [
      lines.prompt('x'.repeat(5000), { timestamp: '2026-12-01T10:00:00Z' }),
      response(usage, {}, { timestamp: '2026-12-01T10:08:38Z' }),
    ];
    expect(costLine(totals(...rows))).toBe('Claude Code · $1.54 · 78k tokens · 8m 38s');
  });
});

describe('context and title', () => {
  test('context is the latest main-thread prompt, by its last iteration, until a compaction', () => {
    const iterations = [40_000, 50_000].map((n) => ({ type: 'message', cache_read_input_tokens: n }));
    const path = write(
      response({ cache_read_input_tokens: 90_000, iterations }),
      response({ input_tokens: 5 }, {}, { isSidechain: true }),
    );
    expect(contextPercent(tally(path), 0)).toBe(25);
    expect(contextPercent(tally(path), 1e6)).toBe(5);
    appendLines(path, lines.compaction(9000));
    expect(tally(path).contextTokens).toBe(9000);
  });

  test('use past a window proves the wider one', () => {
    expect(contextPercent(tally(write(response({ input_tokens: 300_000 }))), 200_000)).toBe(30);
  });

  test("the person's title outranks Claude's, and a prompt is never one", () => {
    const path = write(lines.prompt('my private plan'));
    expect(tally(path).title).toBeUndefined();
    appendLines(path, { type: 'custom-title', customTitle: 'Mine' }, lines.title('Generated'));
    expect(tally(path).title).toBe('Mine');
  });
});
