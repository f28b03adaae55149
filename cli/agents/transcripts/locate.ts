import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { CliError } from '../../command.ts';

export function claudeFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
}

function namesIn(folder: string, recursive = false): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' });
  } catch {
    return [];
  }
}

function projectsFolder(): string {
  return join(claudeFolder(), 'projects');
}

/** One folder for each working directory that Claude Code has run in. */
export function projectFolders(): string[] {
  const root = projectsFolder();
  return namesIn(root).map((name) => join(root, name));
}

export function transcriptsIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.jsonl') && !name.startsWith('agent-'))
    .map((name) => join(folder, name));
}

export function findTranscript(sessionId: string): string | undefined {
  if (!/^[\w-]+$/.test(sessionId)) return undefined;
  const name = `${sessionId}.jsonl`;
  // The folder is usually named after the working directory, which saves looking in all of them.
  const likely = join(projectsFolder(), process.cwd().replace(/[^A-Za-z0-9]/g, '-'), name);
  if (existsSync(likely)) return likely;
  return projectFolders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

export function requireTranscript(sessionId: string): string {
  const path = findTranscript(sessionId);
  if (path) return path;
  throw new CliError(`session ${sessionId} has no transcript in ${projectsFolder()}. Give its path instead.`);
}

export function sessionIdOf(transcript: string): string {
  return basename(transcript, '.jsonl');
}

export function subagentTranscripts(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  // Most sessions have none, and a failed listing costs several times this check.
  if (!existsSync(folder)) return [];
  return namesIn(folder, true)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));
}
