import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { backupPath } from '../../contract/backup.ts';
import { recordAudit } from '../../store/queries/audit.ts';
import { defineRoute } from '../route.ts';
import { whileOpen } from '../while-open.ts';
import { writeOut } from '../write-out.ts';

/** A backup holds retention back, so a reader that takes nothing for this long is dropped. */
const stalledMs = 120_000;
const headers = { 'content-type': 'application/gzip', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };

export const backupRoute = defineRoute({
  method: 'GET',
  path: backupPath,
  summary: 'Download a backup',
  who: ['admin'],
  async handle(call) {
    const { hub, caller, context, now } = call;
    const { outgoing } = context.env;
    const { writeBackup } = await import('../../store/backup/write.ts');
    // The headers wait for the first bytes, so that a backup that cannot begin is refused like any request.
    const send = async (bytes: Buffer): Promise<void> => {
      if (!outgoing.headersSent) outgoing.writeHead(200, headers);
      await writeOut(outgoing, bytes, stalledMs);
      if (outgoing.destroyed) throw new Error('the reader left');
    };
    const cutOff = (): void => {
      if (outgoing.headersSent && !outgoing.writableEnded) outgoing.destroy();
    };
    try {
      await whileOpen(call, cutOff, async () => {
        await writeBackup(hub.store, send, now);
        await hub.store.writer.write((tx) =>
          recordAudit(tx, caller, { at: now, action: 'backup.write', subject: 'hub' }),
        );
        outgoing.end();
      });
    } catch (err) {
      if (!outgoing.headersSent && !outgoing.destroyed) throw err;
      hub.log.warn({ err }, 'a backup did not finish');
    }
    return RESPONSE_ALREADY_SENT;
  },
});
