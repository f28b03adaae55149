import type { ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import * as z from 'zod';
import type { Change, FeedReady } from '../../contract/inbox.ts';
import { waitQuerySchema } from '../../contract/schemas/agent-writes.ts';
import { check } from '../../contract/schemas/check.ts';
import { FeedReader } from '../../live/feed.ts';
import { feedHead } from '../../store/queries/feed.ts';
import { position } from '../paging.ts';
import { type Call, defineRoute, type Route } from '../route.ts';
import { whileOpen } from '../while-open.ts';
import { writeOut } from '../write-out.ts';

const heartbeatMs = 15_000;
/** A reader that takes nothing for this long is dropped. It resumes from its cursor. */
const stalledMs = 60_000;
const streamHeaders = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};
const resumeSchema = z.object({ 'Last-Event-ID': position.optional() });

/** A cursor past the end is from before a restore, and would miss everything until the feed caught up with it. */
async function startOf({ hub }: Call, after: number | undefined): Promise<number> {
  return Math.min(await feedHead(hub.store.db), after ?? Number.POSITIVE_INFINITY);
}

function frameOf(change: Change): string {
  if ('event' in change) return `id: ${change.change}\ndata: ${JSON.stringify(change.event)}\n\n`;
  return `id: ${change.change}\nevent: session\ndata: ${JSON.stringify(change.session)}\n\n`;
}

async function stream(outgoing: ServerResponse, reader: FeedReader, ready: FeedReady): Promise<void> {
  const send = (text: string): Promise<void> => writeOut(outgoing, text, stalledMs);
  outgoing.writeHead(200, streamHeaders);
  // The id lets a client that is cut off before its first change resume from here.
  await send(`: open\n\nid: ${ready.cursor}\nevent: ready\ndata: ${JSON.stringify(ready)}\n\n`);
  while (!reader.ended) {
    const { changes } = await reader.next(heartbeatMs);
    if (!reader.ended) await send(changes.map(frameOf).join('') || 'event: ping\ndata: {}\n\n');
  }
}

export const feedRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/stream',
    summary: 'Follow the feed as server-sent events, from Last-Event-ID or `after`',
    who: ['device', 'reader'],
    query: z.object({ after: position.optional() }),
    async handle(call) {
      const { outgoing, incoming } = call.context.env;
      if (incoming.method === 'HEAD') return new Response(null, { headers: streamHeaders });
      const resumed = check(resumeSchema, { 'Last-Event-ID': incoming.headers['last-event-id'] || undefined });
      const cursor = await startOf(call, resumed['Last-Event-ID'] ?? call.query.after);
      const reader = new FeedReader(call.hub, call, cursor);
      // Whatever ends a stream, its client reconnects and is told the cause then.
      await whileOpen(
        call,
        () => reader.end(),
        () => stream(outgoing, reader, { cursor }),
      ).catch((err: unknown) => {
        call.hub.log.debug({ err }, 'a stream ended');
      });
      outgoing.end();
      return RESPONSE_ALREADY_SENT;
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/changes',
    summary: 'Follow the feed by long polls',
    who: ['device', 'reader'],
    query: waitQuerySchema.extend({ after: position.optional() }),
    async handle(call) {
      const reader = new FeedReader(call.hub, call, await startOf(call, call.query.after));
      return whileOpen(
        call,
        () => reader.end(),
        () => reader.next(call.query.timeout * 1000),
      );
    },
  }),
];
