import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findProgram } from '../test/support/programs.ts';

interface Target {
  url: string;
  /** The hub's. Without one, the target is ntfy. */
  token?: string;
}

/** Publishes for some seconds, each connection waiting for its reply, and returns the publishes a second. */
export async function publishRate({ url, token }: Target, connections: number, seconds: number): Promise<number> {
  const wrk = findProgram(['wrk']);
  if (!wrk) throw new Error('wrk is missing. Install it: sudo apt-get install wrk');
  const flags = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '30s', '-s', 'bench/publish.lua', url];
  const script = token ? ['hub', Date.now().toString(36), token] : ['ntfy'];
  const { stdout } = await promisify(execFile)(wrk, [...flags, '--', ...script]);
  const result = JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
  if (result.failed) throw new Error(`${result.failed} of ${result.requests} publishes to ${url} failed`);
  return result.requests / result.seconds;
}
