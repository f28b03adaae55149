// What the sidecar's two servers have in common.
import { hash, timingSafeEqual } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import { open } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { ApiError, invalid } from '../../src/contract/errors.ts';
import { assertStorable } from '../../src/contract/parse-json.ts';
import { note } from '../output.ts';

export interface Call {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
  /** The path's `:id`. */
  id: string;
  query: URLSearchParams;
}

export type Reply = { status?: number; body: object } | { file: string; ifMissing: ApiError };

export interface Route {
  method: string;
  path: string;
  /** Served without the token. */
  open?: boolean;
  handle(call: Call): Promise<Reply> | Reply;
}

interface Service {
  token: string;
  routes: Route[];
  /** The refusal of any other route. */
  otherwise: ApiError;
  /** Awaited before each reply, so that none tells of what a power cut could undo. */
  synced(): Promise<void>;
}

function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const given = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));
}

function decodeId(text = ''): string {
  let id: string;
  try {
    id = decodeURIComponent(text);
  } catch {
    throw invalid('id', 'is not percent-encoded UTF-8');
  }
  assertStorable({ id });
  return id;
}

function sendJson(outgoing: ServerResponse, status: number, body: object): void {
  const text = JSON.stringify(body);
  outgoing
    .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
    .end(text);
}

async function sendFile(outgoing: ServerResponse, path: string, ifMissing: ApiError): Promise<void> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? ifMissing : error;
  });
  outgoing.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': (await file.stat()).size });
  // A reader that leaves is no fault here, and one that gets too few bytes can tell.
  await pipeline(file.createReadStream(), outgoing).catch(() => {});
}

export function serveRoutes({ token, routes, otherwise, synced }: Service): RequestListener {
  const patterns = routes.map((route) => ({ route, pattern: new RegExp(`^${route.path.replace(':id', '([^/]+)')}$`) }));

  function run(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Reply> | Reply {
    const [, path = '', search] = /^([^?]*)(.*)$/.exec(incoming.url ?? '') ?? [];
    const found = patterns.find(({ route, pattern }) => route.method === incoming.method && pattern.test(path));
    if (!found?.route.open && !hasToken(incoming, token))
      throw new ApiError('unauthorized', "send this sidecar's token as `Authorization: Bearer TOKEN`");
    if (!found) throw otherwise;
    const id = decodeId(found.pattern.exec(path)?.[1]);
    return found.route.handle({ incoming, outgoing, id, query: new URLSearchParams(search) });
  }

  return async (incoming, outgoing) => {
    try {
      const reply = await run(incoming, outgoing);
      await synced();
      if ('file' in reply) await sendFile(outgoing, reply.file, reply.ifMissing);
      else sendJson(outgoing, reply.status ?? 200, reply.body);
    } catch (error) {
      await synced();
      if (outgoing.destroyed || outgoing.headersSent) return void outgoing.destroy();
      if (!(error instanceof ApiError)) note(`notify sidecar: a request failed: ${(error as Error).stack}`);
      const refusal = error instanceof ApiError ? error : new ApiError('internal', 'the sidecar failed; see its log');
      sendJson(outgoing, refusal.status, refusal.toBody());
      incoming.resume();
    }
  };
}

/**
 * Resolves at the first of these events, to its argument. It resolves to nothing when the time is up or the caller
 * has left.
 */
export function firstOf<Value>(
  { outgoing }: Pick<Call, 'outgoing'>,
  timeoutMs: number,
  ...sources: [emitter: EventEmitter, name: string][]
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const all: typeof sources = [...sources, [outgoing, 'close']];
    const end = (value?: Value): void => {
      clearTimeout(timer);
      for (const [emitter, name] of all) emitter.off(name, end);
      resolve(value);
    };
    const timer = setTimeout(end, outgoing.destroyed ? 0 : timeoutMs);
    for (const [emitter, name] of all) emitter.on(name, end);
  });
}
