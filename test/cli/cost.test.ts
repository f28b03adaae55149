import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createMachine } from '../support/cli.ts';
import { appendLines, lines, transcriptPath } from '../support/transcripts.ts';

const machine = createMachine();
afterAll(machine.close);
const inSession = (id: string) => ({ env: { CLAUDE_CODE_SESSION_ID: id } });
const at = (time: string) => ({ timestamp: `2026-12-01T${time}Z` });
const content = [{ type: 'text', text: 'private reply' }];
const path = appendLines(
  transcriptPath(machine.root, 'one'),
  lines.prompt('private prompt', at('10:00:00')),
  lines.response({ input_tokens: 200_000 }, { content }, at('10:01:05')),
  lines.title('Fix the checkout'),
);

test('a send carries the line and the title, unless --no-cost', async () => {
  const cost = 'Claude Code · $1.00 · 200k tokens · 1m 5s';
  expect((await machine.run(['cost'], inSession('one'))).stdout).toBe(`${cost}\n`);
  const send = await machine.json(['send', 'Done', '--dry-run'], inSession('one'));
  expect(send).toMatchObject({ message: 'Done', cost, session: { title: 'Fix the checkout' } });
  expect(
    JSON.stringify(await machine.json(['send', 'Done', '--dry-run', '--no-cost'], inSession('one'))),
  ).not.toContain('$');
});

test('the cache holds no conversation, follows growth, and is rebuilt when damaged', async () => {
  const cost = () => machine.json(['cost', '--transcript', path, '--json']);
  await cost();
  appendLines(path, lines.response({ output_tokens: 40_000 }, {}, at('10:02:00')));
  const tokens = { input: 200_000, cacheWrite5m: 0, cacheWrite1h: 0, cacheRead: 0, output: 40_000 };
  expect(await cost()).toEqual({ usd: 2, tokens, contextTokens: 0, durationMs: 120_000 });

  const folder = join(machine.home, 'agents', 'costs');
  const cache = join(folder, readdirSync(folder)[0]);
  expect(readFileSync(cache, 'utf8')).not.toContain('private');
  writeFileSync(cache, '{"version"');
  expect((await cost()).usd).toBe(2);
});

test('a missing or damaged transcript never fails a send, and `cost` says what is wrong', async () => {
  writeFileSync(transcriptPath(machine.root, 'noise'), Buffer.from([0xff, 0xfe, 0, 10, 123]));
  mkdirSync(transcriptPath(machine.root, 'folder'));
  for (const [id, problem] of [
    ['missing', 'has no transcript'],
    ['noise', 'is not a Claude Code transcript'],
    ['folder', 'is not a file'],
  ]) {
    expect((await machine.json(['send', 'Done', '--dry-run'], inSession(id))).cost).toBeUndefined();
    expect(await machine.run(['cost'], inSession(id))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(problem),
    });
  }
});
