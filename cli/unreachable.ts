import type { IncomingMessage } from 'node:http';
import { CliError } from './command.ts';
import type { Connection, Role } from './connection.ts';

const reasons: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there',
  ETIMEDOUT: 'it did not answer in time',
  ECONNRESET: 'the connection broke',
  EPIPE: 'the connection broke',
  ENOTFOUND: 'its name is not known',
  EAI_AGAIN: 'its name could not be looked up',
};

/** No hub answered. The message names the address and the likely causes. */
export class UnreachableError extends CliError {
  /** The first line of the message. */
  readonly summary: string;
  /** Something listens there and broke off, as a hub does while it restarts. */
  readonly interrupted: boolean;
  /** The request may have arrived, and only its reply been lost. */
  readonly mayHaveArrived: boolean;

  constructor({ url, via, source }: Connection, code: string, reason = reasons[code] ?? code) {
    const summary = `cannot reach the ${via} at ${url}: ${reason}.`;
    const untrusted = "its certificate is from a private authority (name that authority's file in NODE_EXTRA_CA_CERTS)";
    const causes = [
      ...(/SELF_SIGNED|UNABLE_TO_/.test(code) ? [untrusted] : []),
      `the ${via} is not running (start it with \`notify ${via === 'hub' ? 'serve' : 'sidecar'}\`)`,
      `the address is wrong (it comes from ${source})`,
      'a sandbox keeps this shell off the network (the tools of `notify mcp` run outside it)',
      ...(code === 'ETIMEDOUT' ? ['the link is slow (NOTIFY_TIMEOUT=10 waits longer)'] : []),
    ];
    super(`${summary} Likely causes:\n${causes.map((cause) => `  - ${cause}`).join('\n')}`);
    this.summary = summary;
    this.interrupted = /^(?:ECONNRESET|EPIPE|HTTP)/.test(code);
    this.mayHaveArrived = this.interrupted || code === 'ETIMEDOUT';
  }

  static from(connection: Connection, { code = '', message }: NodeJS.ErrnoException): UnreachableError {
    return new UnreachableError(connection, code, reasons[code] ?? (message.trim() || code));
  }
}

/** Something else answered. That may pass: some proxies say 404 while the hub behind them restarts. */
export class WrongServerError extends CliError {
  constructor({ url, via }: Connection, { statusCode, headers }: IncomingMessage) {
    const what = headers.location ? `a redirect to ${headers.location}` : `HTTP ${statusCode} and no reply of the API`;
    const advice =
      statusCode === 413
        ? 'A proxy refused the size of the request; raise its limit.'
        : `Check that it is the ${via}'s address, with its path, and that no login page stands before it.`;
    super(`${url} answered with ${what}. ${advice}`);
  }
}

/** One line for a failure that will be tried again. */
export function describeOutage(error: Error): string {
  if (error instanceof UnreachableError) return error.summary;
  return error instanceof WrongServerError ? error.message : `the hub said: ${error.message}`;
}

/** What to do about a 401. */
export function credentialAdvice({ url, via, token }: Connection, role: Role): string {
  const problem = token ? `${url} does not accept this token.` : `No token is saved for ${url}.`;
  if (via === 'sidecar')
    return `${problem} Set AI_AGENT_OUTBOX_TOKEN to the one that \`notify sidecar --json\` prints.`;
  if (role === 'admin') return `${problem} Run this as the hub's user on its machine, or set NOTIFY_ADMIN_TOKEN.`;
  const create = `notify token create NAME${role === 'reader' ? ' --read' : ''}`;
  return `${problem} Make one with \`${create}\` on the hub's machine, then run \`notify login ${url}\` here or set AI_AGENT_TOKEN.`;
}
