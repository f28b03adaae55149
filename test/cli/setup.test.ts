import { spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { createMachine, programPath } from '../support/cli.ts';
import { spawnHub } from '../support/hub-process.ts';

let hub: Awaited<ReturnType<typeof spawnHub>>;
beforeAll(async () => {
  hub = await spawnHub();
});
afterAll(() => hub.stop());

/** A user with these files in their home, whose NOTIFY_HOME needs quoting. */
function user(files = {}, { admin = false } = {}) {
  const machine = createMachine();
  onTestFinished(machine.close);
  const path = (name: string) => join(machine.root, name);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text, { mode: 0o644 });
  };
  machine.env.NOTIFY_HOME = path("it's data");
  write("it's data/login.json", JSON.stringify({ url: hub.url, token: hub.token }));
  if (admin) write("it's data/admin-token", 'secret');
  for (const [name, text] of Object.entries(files)) write(name, text);
  const read = (name: string) => readFileSync(path(name), 'utf8');
  const snapshot = () =>
    Object.fromEntries(
      readdirSync(machine.root, { recursive: true })
        .filter((name) => statSync(path(name)).isFile())
        .map((name) => [name, read(name)]),
    );
  const setup = (...args) => machine.json(['setup', ...args, '--json']);
  return { machine, path, read, write, snapshot, setup };
}

const claudeSettings = `{
\t// Keep this.
\t"model": "opus",
\t"permissions": {
\t\t"deny": [
\t\t\t"Bash(notify pair:*)" // And this.
\t\t]
\t},
\t"hooks": {
\t\t"Stop": [
\t\t\t{
\t\t\t\t"hooks": [{ "type": "command", "command": "say done && notify hook claude" }]
\t\t\t}
\t\t]
\t}
}
`;

test('Claude Code gets hooks, the MCP server, the skill and deny rules; again changes nothing; --remove undoes it', async () => {
  const files = {
    '.claude/settings.json': claudeSettings,
    '.claude.json': '\ufeff{\r\n  "userID": 12345678901234567890\r\n}',
  };
  const { read, path, snapshot, setup, machine } = user(files, { admin: true });
  const before = snapshot();
  expect((await machine.run(['setup', 'claude', '--dry-run'])).stdout).toContain('"PermissionRequest"');
  expect(snapshot()).toEqual(before);

  const { testEvent } = await setup('claude');
  expect((await ok(hub.agent.get(`/api/events/${testEvent.id}`))).message).toContain('Claude Code is connected');
  const settings = parseJsonc(read('.claude/settings.json'));
  expect(settings.hooks.Stop).toHaveLength(2);
  expect(settings.hooks.PermissionRequest[0].hooks[0].timeout).toBeGreaterThan(1800);
  expect(settings.permissions.deny).toEqual(
    expect.arrayContaining(['Bash(notify token:*)', `Read(/${path("it's data/admin-token")})`]),
  );
  expect(JSON.parse(read('.claude.json').slice(1)).mcpServers.notify.args).toEqual(['mcp']);
  expect(read('.claude/skills/notify/SKILL.md')).toMatch(/^---\nname: notify\n/);
  expect(statSync(path('.claude/settings.json')).mode & 0o777).toBe(0o644);

  expect((await setup('claude')).changed).toEqual([]);
  await setup('claude', '--remove');
  expect(snapshot()).toEqual(before);
});

test('Codex keeps its configuration and comments', async () => {
  const config = '# Mine\nmodel = "large"\n\n[mcp_servers.docs]\ncommand = "docs" # local\n';
  const { read, setup, write, path } = user({ '.codex/config.toml': config }, { admin: true });
  await setup('codex');
  expect(Object.keys(parseToml(read('.codex/config.toml')).mcp_servers)).toEqual(['docs', 'notify']);
  expect(JSON.parse(read('.codex/hooks.json')).hooks.Stop[0].hooks[0].command).toMatch(/ hook codex$/);
  expect(read('.codex/rules/notify.rules')).toContain('"forbidden"');
  expect((await setup('codex')).changed).toEqual([]);

  const later = '\n# Added later\n[profiles.fast]\nmodel = "small"\n';
  write('.codex/config.toml', read('.codex/config.toml') + later);
  await setup('codex', '--remove');
  expect(read('.codex/config.toml').replace(/\n+/g, '\n')).toBe((config + later).replace(/\n+/g, '\n'));
  expect(existsSync(path('.agents/skills/notify'))).toBe(false);
});

test('Gemini CLI gets timeouts in milliseconds, through a linked file, and no deny rules away from an admin token', async () => {
  const { read, setup, path } = user({ 'dotfiles/gemini.json': '', '.gemini/GEMINI.md': '' });
  symlinkSync(path('dotfiles/gemini.json'), path('.gemini/settings.json'));
  await setup('gemini');
  expect(lstatSync(path('.gemini/settings.json')).isSymbolicLink()).toBe(true);
  expect(JSON.parse(read('dotfiles/gemini.json')).hooks.AfterAgent[0].hooks[0].timeout).toBe(15_000);
  expect(existsSync(path('.gemini/policies'))).toBe(false);
});

test("switches are remembered; a hand-written hook is replaced; the user's own skill and server are kept", async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'notify hook claude' }] }] };
  const own = {
    '.claude/skills/notify/SKILL.md': 'Mine',
    '.claude.json': '{"mcpServers":{"notify":{"command":"other"}}}',
  };
  const { read, setup, machine, snapshot } = user({ '.claude/settings.json': JSON.stringify({ hooks }), ...own });
  await setup('claude', '--share');
  const { stderr } = await machine.run(['setup', 'claude', '--no-questions']);
  expect(stderr).toMatch(/whole command or diff[\s\S]*last message/);
  expect(JSON.parse(read("it's data/agents.json"))).toEqual({ share: true, questions: false });
  expect(JSON.parse(read('.claude/settings.json')).hooks.Stop).toHaveLength(1);
  expect(snapshot()).toMatchObject(own);
});

test.each([
  ['{\n  "mcpServers": {\n', 'line 3 is not valid JSON'],
  ['{"mcpServers": []}', 'mcpServers must be an object'],
  ['{"mcpServers": {}, "mcpServers": {}}', '"mcpServers" twice'],
])('one faulty file, %j, leaves every file alone', async (text, problem) => {
  const { machine, snapshot } = user({ '.claude.json': text });
  const before = snapshot();
  expect(await machine.run(['setup', 'claude'])).toMatchObject({ code: 1, stderr: expect.stringContaining(problem) });
  expect(snapshot()).toEqual(before);
});

test('a test event that the hub refuses fails the command', async () => {
  const { machine } = user();
  const { code, stderr } = await machine.run(['setup', 'claude'], { env: { AI_AGENT_TOKEN: 'wrong' } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/the test event failed[\s\S]*does not accept this token/);
});

test('a signal to the installed line withdraws its ask', async () => {
  const { read, setup, machine } = user();
  await setup('claude');
  const { command } = JSON.parse(read('.claude/settings.json')).hooks.PermissionRequest[0].hooks[0];
  const shell = spawn('/bin/sh', ['-c', command], { env: { HOME: machine.root, NOTIFY_TIMEOUT: '30' } });
  shell.stdin.end(JSON.stringify({ session_id: 'signalled', hook_event_name: 'PermissionRequest', tool_name: 'Bash' }));
  const state = async () => (await ok(hub.reader.get('/api/events?session=signalled'))).items[0]?.state;
  await expect.poll(state).toBe('pending');
  shell.kill('SIGTERM');
  await expect.poll(state).toBe('cancelled');
});

test('the hook still runs after Node and the package have moved', async () => {
  const { read, write, setup, path, machine } = user();
  await setup('claude');
  const launcher = "it's data/agents/notify-claude";
  write(launcher, read(launcher).replace(/^(node|entry)=.*/gm, '$1=/removed/by/an/upgrade'));
  mkdirSync(path('bin'));
  for (const name of ['notify', 'notify-done']) symlinkSync(programPath(name), path(`bin/${name}`));
  const { command } = JSON.parse(read('.claude/settings.json')).hooks.Stop[0].hooks[0];
  const input = JSON.stringify({ session_id: 'moved', hook_event_name: 'Stop' });
  const run = (PATH: string) =>
    spawnSync('/bin/sh', ['-c', command], { input, env: { HOME: machine.root, PATH, NOTIFY_TIMEOUT: '30' } });

  expect(run(`${path('bin')}:${dirname(process.execPath)}`).status).toBe(0);
  expect((await ok(hub.reader.get('/api/events?session=moved'))).items).toHaveLength(1);
  expect(run('/nowhere').status).toBe(0);
});

test('a reader that leaves early ends it quietly, with everything installed', async () => {
  const { machine, setup } = user();
  const started = machine.start(['setup', 'gemini']);
  started.child.stdout.destroy();
  expect(await started.exited).toMatchObject({ code: 1, stderr: expect.not.stringContaining('notify setup:') });
  expect((await setup('gemini')).changed).toEqual([]);
});
