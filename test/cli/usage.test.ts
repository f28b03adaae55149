import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { createMachine, programPath } from '../support/cli.ts';
import { freePort } from '../support/programs.ts';

const machine = createMachine({ AI_AGENT_URL: `http://127.0.0.1:${await freePort()}` });
afterAll(() => machine.close());

const dryRun = (args: string[], options?) => machine.json([...args, '--dry-run'], options);

/** Stands where a hub should, and handles each request as told. */
async function standIn(handle: (request, response, body: string) => void) {
  const server = createServer(async (request, response) =>
    handle(request, response, (await request.toArray()).join('')),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { AI_AGENT_URL: `http://127.0.0.1:${server.address().port}` };
}

describe('the launcher', () => {
  test('lists every command, each of which the reference describes', async () => {
    const { code, stdout } = await machine.run(['--help']);
    const listed = [...stdout.matchAll(/^ {2}(\w+) /gm)].map(([, name]) => name);
    const files = readdirSync('cli/commands').filter((file) => file !== 'action-waiter.ts');
    expect([code, listed.map((name) => `${name}.ts`).sort()]).toEqual([0, files.sort()]);
    const reference = readFileSync('docs/cli.md', 'utf8');
    expect(listed.filter((name) => !new RegExp(`\`(notify )?${name}\\b`).test(reference))).toEqual([]);
  });

  test('prints the version, and refuses an unknown command', async () => {
    expect((await machine.run(['--version'])).stdout).toBe(
      `${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`,
    );
    expect(await machine.run(['constructor'])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('is not a command'),
    });
  });

  test.each([
    ['notify-done', 'send'],
    ['notify-ask', 'ask'],
    ['ask-form', 'form'],
  ])('%s is notify %s', async (program, name) => {
    expect((await machine.run(['--help'], { program })).stdout).toMatch(new RegExp(`^notify ${name} `));
  });
});

describe('--dry-run', () => {
  test('prints the body that is sent', async () => {
    const args = [
      'send',
      '-5 °C',
      '-',
      '--id',
      'ntf_12345678',
      '--ttl',
      '15m',
      '--spoken',
      '-5 outside',
      '--self-healing',
      '--code',
      'cold',
    ];
    const input = '\ufeff--first\r\nsecond\r\n';
    let sent = '';
    const env = await standIn((_request, response, body) => {
      sent = body;
      response.end(JSON.stringify({ id: 'ntf_12345678', receipt: { deliveries: [] } }));
    });
    await machine.run(args, { env, input });
    expect((await machine.run([...args, '--dry-run'], { input })).stdout).toBe(`${sent}\n`);
    expect(JSON.parse(sent)).toMatchObject({
      title: '-5 °C',
      message: '--first\nsecond',
      ttlSeconds: 900,
      say: '-5 outside',
      selfHealing: true,
      code: 'cold',
    });
  });

  test('takes defaults from the environment, and flags over them', async () => {
    const env = {
      HA_NOTIFY_TYPE: 'git',
      HA_NOTIFY_URL: 'https://example.com/a',
      HA_NOTIFY_IMAGE: 'https://example.com/a.png',
      HA_NOTIFY_SPOKEN: 'Ready',
      CODEX_THREAD_ID: 'thread',
      CLAUDE_SESSION_ID: 'older',
      NOTIFY_BACKGROUND: '1',
    };
    expect(await dryRun(['ask', 'Go?', '-1', '+1', '--type', 'ai'], { env })).toMatchObject({
      title: 'Codex',
      options: ['-1', '+1'],
      timeoutSeconds: 180,
      type: 'ai',
      url: env.HA_NOTIFY_URL,
      image: env.HA_NOTIFY_IMAGE,
      say: 'Ready',
      session: { id: 'thread', agent: 'Codex', background: true },
    });
  });

  test("names the project after the git repository, from a worktree's subfolder too", async () => {
    const repository = join(machine.root, 'bakery');
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        env: machine.env,
        stdio: 'ignore',
      });
    git('init', repository);
    git('-C', repository, 'commit', '--allow-empty', '-m', 'Start');
    git('-C', repository, 'worktree', 'add', '../fix-oven');
    const cwd = join(machine.root, 'fix-oven', 'src');
    mkdirSync(cwd);
    expect(await dryRun(['send', 'Done'], { cwd })).toMatchObject({ title: 'Claude Code', project: 'bakery' });
  });

  test('the cost line is its own field, unless --no-cost', async () => {
    const folder = join(machine.root, '.claude', 'projects', 'shop');
    mkdirSync(folder, { recursive: true });
    const message = {
      id: 'msg_1',
      role: 'assistant',
      model: 'claude-sonnet-4-5',
      content: [],
      usage: { input_tokens: 2000, output_tokens: 0 },
    };
    writeFileSync(
      join(folder, 'costly.jsonl'),
      `${JSON.stringify({ type: 'assistant', timestamp: '2030-01-01T00:00:00Z', message })}\n`,
    );
    expect(await dryRun(['send', 'Done', '--session', 'costly'])).toMatchObject({
      message: 'Done',
      cost: expect.stringContaining('2k tokens'),
    });
    expect(JSON.stringify(await dryRun(['send', 'Done', '--session', 'costly', '--no-cost']))).not.toContain('tokens');
  });
});

test.each([
  [['send'], /MESSAGE is missing/],
  [['send', 'three', 'loose', 'words'], /Quote/],
  [['send', 'Text', '--tpye', 'ai'], /--tpye/],
  [['send', 'Text', '--type', 'party'], /--type must be one of deploy/],
  [['send', 'Text', '--url', 'javascript:alert(1)', '--dry-run'], /url: must be an http/],
  [['send', 'Text', '--image', 'missing.png'], /missing\.png does not exist/],
  [['send', 'Text', '--action-cmd', 'no command'], /Title::command/],
  [['ask', 'Go?', 'Yes'], /2 or 3 labels/],
  [['ask', 'Go?', 'A', 'B', 'C', 'D'], /at most 3 labels/],
  [['ask', 'Go?', 'Yes', 'Yes'], /same label twice/],
  [['wait', '../tokens'], /not an event's id/],
  [['ack'], /--session/],
])('%j exits 2 with no hub', async (args, cause) => {
  expect(await machine.run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
});

test('endless stdin is refused at the limit', async () => {
  const sending = machine.start(['send', '-'], { input: null });
  sending.child.stdin.write('x'.repeat(100_000));
  expect(await sending.exited).toMatchObject({ code: 2, stderr: expect.stringContaining('64 KB') });
});

describe('with the hub down', () => {
  test('send and ask exit 1, and name the address and the likely causes', async () => {
    for (const { code, stderr } of await Promise.all([
      machine.run(['send', 'Text']),
      machine.run(['ask', 'Go?', 'Yes', 'No']),
    ])) {
      expect([code, stderr]).toEqual([1, expect.stringContaining(machine.env.AI_AGENT_URL)]);
      expect(stderr).toMatch(/notify serve.*AI_AGENT_URL.*sandbox/s);
    }
  });

  test('a silent hub is given up on, with the id that makes a repeat safe', async () => {
    const env = { ...(await standIn(() => {})), NOTIFY_TIMEOUT: '0.2' };
    expect(await machine.run(['send', 'Text'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/did not answer.*ntf_\w+ \(--id\)/s),
    });
  });

  test('a lost reply is made up for under the same id', async () => {
    const ids: string[] = [];
    const env = await standIn((request, response, body) => {
      const { id } = JSON.parse(body);
      if (ids.push(id) === 1) request.socket.destroy();
      else if (ids.length === 2) response.writeHead(502).end('Bad gateway');
      else response.end(JSON.stringify({ id, receipt: { deliveries: [] } }));
    });
    expect((await machine.run(['send', 'Text'], { env })).code).toBe(0);
    expect(ids).toEqual([ids[0], ids[0], ids[0]]);
  });

  test('wait keeps trying, and a failed receipt changes no exit code', async () => {
    let polls = 0;
    const env = await standIn((request, response) => {
      if (request.method === 'POST') response.writeHead(500).end();
      else if (++polls === 1) request.socket.destroy();
      else if (polls === 2) response.writeHead(404).end('The proxy has no backend');
      else
        response.end(
          JSON.stringify({
            kind: 'ask',
            receipt: {},
            ...(polls === 3 ? { state: 'pending' } : { state: 'answered', answer: { label: 'Yes' } }),
          }),
        );
    });
    expect(await machine.run(['wait', 'ask_12345678'], { env })).toMatchObject({ code: 0, stdout: 'Yes\n' });
  });

  test("another server's 200 is no success", async () => {
    for (const body of ['<h1>Log in</h1>', '{"ok":true}', '']) {
      const env = await standIn((_request, response) => response.end(body));
      expect(await machine.run(['send', 'Text'], { env })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("hub's address"),
      });
    }
  });

  test('run still exits as its command did, and passes a signal on', async () => {
    expect(await machine.run(['run', '--', 'true'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('no notice was sent'),
    });
    expect((await machine.run(['run', '--', 'no-such-program'])).code).toBe(127);
    const running = machine.start(['run', '--', 'sh', '-c', 'echo started; exec sleep 60']);
    await expect.poll(() => running.stdout).toBe('started\n');
    expect((await running.stop('SIGTERM')).code).toBe(143);
  });
});

test('a saved token goes only to the hub that it was saved for, and a sidecar replaces the hub', async () => {
  const heard: string[] = [];
  const listen = async (name: string) =>
    (
      await standIn((request, response) => {
        heard.push(`${name}: ${request.headers.authorization}`);
        response.end('{}');
      })
    ).AI_AGENT_URL;
  const [own, other] = [await listen('own'), await listen('other')];
  const user = createMachine({ CLAUDE_SESSION_ID: 'one' });
  onTestFinished(() => user.close());
  mkdirSync(user.home);
  writeFileSync(join(user.home, 'hub.json'), JSON.stringify({ url: own, token: 'agent' }));
  writeFileSync(join(user.home, 'admin-token'), 'admin\n');
  await user.run(['clear'], { env: { AI_AGENT_URL: `${own}/` } });
  await user.run(['clear'], { env: { AI_AGENT_URL: other } });
  await user.run(['token', 'revoke', 'x'], { env: { AI_AGENT_URL: other } });
  await user.run(['clear'], {
    env: { AI_AGENT_URL: own, AI_AGENT_OUTBOX_URL: other, AI_AGENT_OUTBOX_TOKEN: 'outbox' },
  });
  expect(heard).toEqual(['own: Bearer agent', 'other: undefined', 'other: undefined', 'other: Bearer outbox']);
});

test('a waiter that is stopped takes its buttons down', async () => {
  const requests: string[] = [];
  const { AI_AGENT_URL: url } = await standIn((request, response) => {
    requests.push(request.url);
    if (request.method === 'POST') response.end('{}');
  });
  const job = { id: 'ntf_12345678', actions: [{ label: 'Merge', command: 'true' }], caller: {}, connection: { url } };
  const waiter = machine.start(['action-waiter'], { input: JSON.stringify(job) });
  await expect.poll(() => requests).toHaveLength(1);
  expect((await waiter.stop()).code).toBe(0);
  expect(requests).toEqual(['/api/events/ntf_12345678/wait?timeout=25', '/api/events/ntf_12345678/cancel']);
});

test('an MCP ask whose reply is lost names its id, so that the agent need not ask twice', async () => {
  let id = '';
  const hub = await standIn((request, _response, body) => {
    id = JSON.parse(body).id;
    request.socket.destroy();
  });
  const client = new Client({ name: 'agent', version: '1.0.0' });
  const env = { ...machine.env, ...hub, NOTIFY_TIMEOUT: '1' };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [programPath(), 'mcp'], env }));
  onTestFinished(() => client.close());
  const { isError, content } = await client.callTool({ name: 'ask', arguments: { question: 'Go?', other: true } });
  expect([isError, content[0].text]).toEqual([true, expect.stringContaining(`Call status with the id ${id}`)]);
});

test.each([
  [[], true],
  [['--advertise', '127.0.0.1:9001'], false],
])('a sidecar on loopback with %j is told to open its port: %s', async (flags, isTold) => {
  const worker = createMachine();
  onTestFinished(worker.close);
  const sidecar = worker.start(['sidecar', '--port', '0', ...flags]);
  await expect.poll(() => sidecar.stderr).toContain('sidecar ticket');
  expect(sidecar.stderr.includes('--host 0.0.0.0')).toBe(isTold);
});
