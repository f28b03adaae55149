import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../../src/contract/version.ts';
import { connect } from '../../client.ts';
import { oneLine } from '../../format.ts';
import { note } from '../../output.ts';
import { type Call, type Tool, tools } from './tools.ts';

const callLimitMs = 49_000;

const instructions = `These tools reach the person when they are away from the terminal. Each call may buzz their phone, so use them when work is finished or is blocked on a decision, not for routine progress.
A question outlives the call that asked it: on "pending", do other work and call wait with the id, and cancel what you no longer need.`;

const agentNames = { 'claude-code': 'Claude Code', codex: 'Codex', 'gemini-cli': 'Gemini CLI', cursor: 'Cursor' };

function agentOf(server: McpServer): string | undefined {
  const client = server.server.getClientVersion();
  const known = Object.entries(agentNames).find(([prefix]) => client?.name.startsWith(prefix));
  return known?.[1] ?? (oneLine(client?.title ?? client?.name ?? '', 64) || undefined);
}

/** At the limit the work is told to stop, and has a moment to give its own result, such as a pending id. */
async function withinLimit<Result>(work: Promise<Result>, controller: AbortController): Promise<Result> {
  const late = new Error('the hub took too long to answer. Try again.');
  const timers = [setTimeout(() => controller.abort(late), callLimitMs)];
  const overdue = new Promise<never>((_, reject) => timers.push(setTimeout(() => reject(late), callLimitMs + 500)));
  return Promise.race([work, overdue]).finally(() => timers.forEach(clearTimeout));
}

async function callTool(
  tool: Tool,
  input: Record<string, unknown>,
  agent: string | undefined,
  given: AbortSignal,
): Promise<CallToolResult> {
  const controller = new AbortController();
  given.addEventListener('abort', () => controller.abort(given.reason));
  const tasks: (() => Promise<void>)[] = [];
  try {
    // Connecting at each call lets a hub or sidecar that started after this server be found.
    const call: Call = {
      client: connect(),
      agent,
      startMs: Date.now(),
      signal: controller.signal,
      afterReply: (task) => tasks.push(task),
    };
    const result = await withinLimit(tool.run(input, call), controller);
    // By the next turn of the loop the reply is queued on stdout, and an empty write completes behind it.
    if (!given.aborted)
      for (const task of tasks) setImmediate(() => process.stdout.write('', (error) => error || task()));
    return { content: [{ type: 'text', text: JSON.stringify(result) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: (error as Error).message }], isError: true };
  }
}

function createServer(): McpServer {
  const server = new McpServer({ name: 'notify', version }, { instructions });
  for (const [name, tool] of Object.entries(tools)) {
    const annotations = { readOnlyHint: tool.readOnly ?? false, destructiveHint: false };
    server.registerTool(
      name,
      { description: tool.description, inputSchema: tool.input, annotations },
      (input, { mcpReq }) => callTool(tool, input, agentOf(server), mcpReq.signal),
    );
  }
  return server;
}

/** Serves until stdin closes. */
export function serveMcp(): void {
  serveStdio(createServer, { onerror: (error) => note(`notify mcp: ${error.message}`) });
}
