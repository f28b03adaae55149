import { statSync } from 'node:fs';
import { type Line, readLines } from '../transcripts/lines.ts';
import { subagentTranscripts } from '../transcripts/locate.ts';
import type { HookSession } from './hook-session.ts';

const pollMs = 300;
const lookBackBytes = 2 << 20;

/**
 * Shows `visit` the end of the transcript of the thread that ran the hook, then each line as it is added, until the
 * returned function is called. No hook event tells of a "No" in the terminal, nor of a prompt typed meanwhile.
 */
export function watchTranscript(
  { input, startedMs }: HookSession,
  visit: (line: Line, isNew: boolean) => void,
): () => void {
  const main = input.transcript_path;
  const path =
    main && input.agent_id ? subagentTranscripts(main).find((file) => file.endsWith(`-${input.agent_id}.jsonl`)) : main;
  let offset: number | undefined;
  const look = (): void => {
    try {
      const size = path ? statSync(path).size : 0;
      if (!path || size === offset) return;
      const isLater = offset !== undefined;
      offset = readLines(path, {
        from: offset ?? Math.max(0, size - lookBackBytes),
        to: size,
        // Lines are written late, so their own time says best whether they came after the hook.
        visit: (line) => visit(line, line.timestamp ? Date.parse(line.timestamp) >= startedMs : isLater),
      });
    } catch {
      // It may not exist yet, and later hook events withdraw the ask anyway.
    }
  };
  look();
  const timer = setInterval(look, pollMs);
  return (): void => clearInterval(timer);
}
