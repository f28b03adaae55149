import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { homePath, readHomeJson } from '../../home.ts';
import { note } from '../../output.ts';
import { ownProgram } from '../../own-program.ts';
import type { HookAgent } from '../hooks/hook-input.ts';
import { longestWaitSeconds } from '../settings.ts';
import { claudeFolder } from '../transcripts/locate.ts';
import { claudeDenyRules, codexRules, geminiPolicy, hasAdminToken } from './deny-rules.ts';
import { type Handler, type HookTable, setDenyRules, setHooks, setMcpServer } from './entries.ts';
import { type FileChange, planChange } from './file-change.ts';
import { JsonDocument } from './json-document.ts';
import { type Launcher, launcherFor } from './launcher.ts';
import { withTomlServer } from './toml-server.ts';

const quick = { timeout: 15 };
const waiting = { timeout: longestWaitSeconds + 30 };
/** These run after every tool call, and the agent need not wait for them. */
const detached = { ...quick, async: true };
const geminiQuick = { name: 'notify', timeout: quick.timeout * 1000 };

const hookEvents: Record<HookAgent, Record<string, Omit<Handler, 'type'>>> = {
  claude: {
    SessionStart: quick,
    UserPromptSubmit: quick,
    PermissionRequest: waiting,
    PostToolUse: detached,
    PostToolUseFailure: detached,
    Notification: quick,
    Stop: waiting,
    StopFailure: quick,
    Interrupt: quick,
    SessionEnd: { timeout: 5 },
  },
  codex: { UserPromptSubmit: quick, PermissionRequest: quick, PostToolUse: quick, Stop: quick },
  gemini: {
    BeforeAgent: geminiQuick,
    Notification: geminiQuick,
    AfterTool: geminiQuick,
    AfterAgent: geminiQuick,
    SessionEnd: geminiQuick,
  },
};

/** What should be installed: nothing at all for `--remove`. */
interface Wanted {
  hooks: HookTable;
  program?: Launcher['program'];
  guarded: boolean;
  skill?: string;
}

const signature = 'Written by `notify setup`, which replaces this file unless this line is removed.';
const addedRulesFile = 'agents/claude-deny-rules.json';

function jsonChange(path: string, holds: string, preview: object, edit: (document: JsonDocument) => void): FileChange {
  const change = planChange(path, holds, (text) => {
    const document = new JsonDocument(path, text ?? '');
    const untouched = document.text;
    edit(document);
    return document.text === untouched ? text : document.text;
  });
  return { ...change, preview: JSON.stringify(preview, null, 2) };
}

/** A file that is wholly ours. One of the same name that the user wrote or took over is left alone. */
function ownFile(path: string, holds: string, text: string | undefined): FileChange {
  return planChange(path, holds, (found) => {
    if (found === undefined || found.includes(signature)) return text;
    note(`${path} was not written by setup. It is left as it is.`);
    return found;
  });
}

function skillChange(folder: string, { skill }: Wanted): FileChange {
  const text = skill && `${skill}\n<!-- ${signature} -->\n`;
  return { ...ownFile(join(folder, 'skills', 'notify', 'SKILL.md'), 'the skill', text), ownsFolder: true };
}

function rulesChange(path: string, { guarded }: Wanted, rules: string): FileChange {
  return { ...ownFile(path, 'deny rules', guarded ? `# ${signature}\n${rules}` : undefined), preview: rules };
}

function previewOf({ hooks }: Wanted): object {
  return { hooks: Object.fromEntries(Object.entries(hooks).map(([event, hook]) => [event, [{ hooks: [hook] }]])) };
}

function planClaude(wanted: Wanted): FileChange[] {
  const { hooks, program, guarded } = wanted;
  const deny = guarded ? claudeDenyRules() : [];
  let added = readHomeJson<string[]>(addedRulesFile) ?? [];
  const holds = deny.length + added.length ? 'hooks and deny rules' : 'hooks';
  const preview = { ...previewOf(wanted), ...(guarded && { permissions: { deny } }) };
  const settings = jsonChange(join(claudeFolder(), 'settings.json'), holds, preview, (document) => {
    setHooks(document, 'claude', hooks);
    added = setDenyRules(document, deny, added);
  });
  const stateFile = join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const record = added.length ? `${JSON.stringify(added, null, 2)}\n` : undefined;
  return [
    settings,
    planChange(homePath(addedRulesFile), 'a list of those rules, for --remove', () => record),
    jsonChange(stateFile, 'the MCP server', { mcpServers: { notify: program } }, (file) => setMcpServer(file, program)),
    skillChange(claudeFolder(), wanted),
  ];
}

function planCodex(wanted: Wanted): FileChange[] {
  const folder = process.env.CODEX_HOME || join(homedir(), '.codex');
  const config = join(folder, 'config.toml');
  const server = planChange(config, 'the MCP server', (text) => {
    const edited = withTomlServer(config, text ?? '', wanted.program);
    return edited || (text === undefined ? undefined : edited);
  });
  return [
    jsonChange(join(folder, 'hooks.json'), 'hooks', previewOf(wanted), (file) => setHooks(file, 'codex', wanted.hooks)),
    { ...server, preview: withTomlServer(config, '', wanted.program) },
    rulesChange(join(folder, 'rules', 'notify.rules'), wanted, codexRules()),
    skillChange(join(homedir(), '.agents'), wanted),
  ];
}

function planGemini(wanted: Wanted): FileChange[] {
  const folder = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');
  const preview = { ...previewOf(wanted), mcpServers: { notify: wanted.program } };
  return [
    jsonChange(join(folder, 'settings.json'), 'hooks and the MCP server', preview, (document) => {
      setHooks(document, 'gemini', wanted.hooks);
      setMcpServer(document, wanted.program);
    }),
    rulesChange(join(folder, 'policies', 'notify.toml'), wanted, geminiPolicy()),
    skillChange(folder, wanted),
  ];
}

/** Every file's change, worked out before any is written, so that one faulty file leaves them all alone. */
export function planSetup(agent: HookAgent, goal: 'install' | 'remove'): FileChange[] {
  const { script, program, hookCommand: command } = launcherFor(agent);
  const hooks = Object.entries(hookEvents[agent]).map(([event, rest]) => [
    event,
    { type: 'command', command, ...rest },
  ]);
  const skillPath = join(dirname(ownProgram()), '..', '..', 'integrations', 'skill', 'SKILL.md');
  const wanted: Wanted =
    goal === 'install'
      ? { hooks: Object.fromEntries(hooks), program, guarded: hasAdminToken(), skill: readFileSync(skillPath, 'utf8') }
      : { hooks: {}, guarded: false };
  const changes = { claude: planClaude, codex: planCodex, gemini: planGemini }[agent](wanted);
  if (!script) return changes;
  const launcher = { ...planChange(script.path, 'the launcher', () => wanted.program && script.text), mode: 0o700 };
  // At no moment may the settings name a launcher that is not there.
  return goal === 'install' ? [launcher, ...changes] : [...changes, launcher];
}
