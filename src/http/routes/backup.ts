import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { backupPath } from '../../contract/backup.ts';
import { recordAudit } from '../../store/queries/audit.ts';
import { defineRoute } from '../route.ts';
import { whileOpen } from '../while-open.ts';

/** A backup holds retention back, so a reader that takes nothing for this long is dropped. */
const stalledMs = 120_000;

export const backupRoute = defineRoute({
  method: 'GET',
  path: backupPath,
  summary: 'Download a backup',
  who: ['admin'],
  async handle(call) {
    const { hub, caller, context, now } = call;
    const { outgoing } = context.env;
    const { writeBackup } = await import('../../store/backup/write.ts');
    let cutOff = (): void => {};
    const send = (bytes: Buffer): Promise<void> =>
      new Promise((resolve, reject) => {
        cutOff = () => reject(new Error('the reader left'));
        if (outgoing.destroyed) return cutOff();
        if (!outgoing.headersSent) {
          const headers = {
            'content-type': 'application/gzip',
            'cache-control': 'no-store',
            'x-accel-buffering': 'no',
          };
          outgoing.writeHead(200, headers).setTimeout(stalledMs);
        }
        outgoing.write(bytes, (error) => (error ? reject(error) : resolve()));
      });
    let writing = true;
    const abandon = (): void => {
      if (writing) outgoing.destroy();
      cutOff();
    };
    try {
      await whileOpen(call, abandon, () =>
        writeBackup(hub.store, send, now).finally(() => {
          writing = false;
        }),
      );
      await hub.store.writer.write((tx) =>
        recordAudit(tx, caller, { at: now, action: 'backup.write', subject: 'hub' }),
      );
      outgoing.end();
    } catch (err) {
      if (!outgoing.headersSent && !outgoing.destroyed) throw err;
      hub.log.warn({ err }, 'a backup did not finish');
      outgoing.destroy();
    }
    return RESPONSE_ALREADY_SENT;
  },
});
