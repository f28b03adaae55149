import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { ok } from './api.ts';
import { appendLines, transcriptPath } from './transcripts.ts';

/** One conversation of an agent on the world's machine, which runs its hooks as the agent would. */
export function hookedSession({ machine, phone }, agent = 'claude') {
  const id = randomUUID();
  const transcript = transcriptPath(machine.root, id);

  function start(event: string, fields = {}, { flags = [], env = {} } = {}) {
    const input = { session_id: id, transcript_path: transcript, cwd: machine.cwd, hook_event_name: event, ...fields };
    return machine.start(['hook', agent, ...flags], { input: JSON.stringify(input), env });
  }

  /** What a hook printed, once it has exited with 0 and no complaint. */
  async function replyOf(hook) {
    const { code, stdout, stderr } = await hook.exited;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout ? JSON.parse(stdout).hookSpecificOutput : undefined;
  }

  /** Newest first. */
  const events = async () => (await ok(phone.get(`/api/events?session=${id}`))).items;

  return {
    id,
    transcript,
    start,
    replyOf,
    events,
    fire: (...args: Parameters<typeof start>) => replyOf(start(...args)),
    write: (...added: object[]) => appendLines(transcript, ...added),
    codes: async () => (await events()).map(({ code }) => code).reverse(),
    read: async () => (await phone.get(`/api/sessions/${id}`)).body,
    /** Its pending decision, whole, once there is one. */
    async pending() {
      const look = async () => (await events()).find(({ state }) => state === 'pending');
      await expect.poll(look).toBeDefined();
      return ok(phone.get(`/api/events/${(await look()).id}`));
    },
  };
}

export const bashCall = (command: string, rest = {}) => ({ tool_name: 'Bash', tool_input: { command }, ...rest });
