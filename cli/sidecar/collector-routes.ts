// What the hub calls. src/contract/schemas/worker-link.ts describes the exchange.
import { ApiError } from '../../src/contract/errors.ts';
import { answeredFiles } from '../../src/contract/form.ts';
import { limits, MB } from '../../src/contract/limits.ts';
import { readBody, readJsonBody } from '../../src/contract/read-body.ts';
import { check } from '../../src/contract/schemas/check.ts';
import {
  type Collected,
  deliverySchema,
  type Hello,
  linkHeader,
  linkLimits,
  linkPaths,
  linkProtocol,
  openSchema,
} from '../../src/contract/schemas/worker-link.ts';
import { version } from '../../src/contract/version.ts';
import { type Call, firstOf, type Reply, type Route } from './http.ts';
import type { HubLink } from './hub-link.ts';
import type { Outbox } from './outbox.ts';

const deliveryBytes = 256 * MB;

function isEmpty({ items, waits, refresh, wanted }: Collected): boolean {
  return items.length + waits.length + refresh.length + wanted.length === 0;
}

export function collectorRoutes(outbox: Outbox, link: HubLink): Route[] {
  const hello = (): Reply => ({
    body: { protocol: linkProtocol, version, queued: outbox.ledger.items.size } satisfies Hello,
  });

  function linked(
    method: string,
    path: string,
    handle: (call: Call, linkId: unknown) => Promise<Reply> | Reply,
  ): Route {
    return {
      method,
      path,
      handle(call) {
        const linkId = call.incoming.headers[linkHeader];
        link.attend(linkId, call.outgoing);
        return handle(call, linkId);
      },
    };
  }

  return [
    { method: 'GET', path: linkPaths.hello, handle: hello },
    {
      method: 'POST',
      path: linkPaths.open,
      async handle({ incoming, outgoing }) {
        const opening = check(openSchema, await readJsonBody(incoming, limits.bodyBytes));
        outbox.rememberHub(opening.baseUrl);
        link.open(opening.link);
        link.attend(opening.link, outgoing);
        return hello();
      },
    },
    linked('POST', linkPaths.collect, async (call, linkId) => {
      const ready = link.collect(linkId);
      if (!isEmpty(ready)) return { body: ready };
      await firstOf(call, linkLimits.holdMs, [link.news, 'tell']);
      // What is handed to a hub that has hung up could no longer be cancelled here.
      return { body: call.outgoing.destroyed ? ready : link.collect(linkId) };
    }),
    linked('POST', linkPaths.deliver, async ({ incoming }, linkId) => {
      const text = new TextDecoder().decode(await readBody(incoming, deliveryBytes));
      // A delivery that was slow on its way must not undo a later link's.
      link.assertCurrent(linkId);
      const delivery = check(deliverySchema, JSON.parse(text));
      outbox.accept(delivery);
      const owed = delivery.changed?.filter(({ id, receipt }) => !receipt.collectedAt && outbox.ledger.copies.has(id));
      for (const { answer } of owed ?? []) link.wantFiles(answeredFiles(answer?.values).map(({ id }) => id));
      return hello();
    }),
    linked('GET', linkPaths.file, ({ id }) => {
      const blob = outbox.ledger.items.get(Number(id))?.file?.blob;
      const ifMissing = new ApiError('not_found', 'no such file is queued');
      if (!blob) throw ifMissing;
      return { file: outbox.folder.blobPath(blob), ifMissing };
    }),
    linked('PUT', linkPaths.file, async ({ incoming, id }) => {
      await outbox.folder.saveIncoming(id, incoming.iterator({ destroyOnReturn: false }));
      outbox.news.emit(id);
      return hello();
    }),
  ];
}
