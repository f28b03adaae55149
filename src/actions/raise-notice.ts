import type { PublishRequest } from '../contract/event.ts';
import type { NoticeCode } from '../contract/notices.ts';
import type { Tx } from '../store/writer.ts';
import { draftEvent } from './draft-event.ts';
import { type Published, publishWithin } from './publish.ts';

type Notice = { code: NoticeCode } & Omit<PublishRequest, 'kind' | 'code'>;

/** Stores one of the hub's own notices, as a code and parameters that are worded when it is read. */
export function raiseNotice(tx: Tx, notice: Notice, now: number, owner = 'hub'): Promise<Published | undefined> {
  const request = { kind: 'send', title: 'notify', params: {}, automatic: true, ...notice } as const;
  return publishWithin(tx, draftEvent(owner, request, { now }));
}
