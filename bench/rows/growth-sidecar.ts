import { equal } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ok } from '../../test/support/api.ts';
import { startSidecar, startWorker, type TestSidecar } from '../../test/support/sidecar.ts';
import { agentRequests } from '../growth/agent-requests.ts';
import { type Feature, measureGrowth } from '../growth/compare.ts';
import { newName, notify, through, type World } from '../growth/world.ts';
import { inParallel } from '../row.ts';

/** Times `work` on a sidecar that has these sends queued. */
function withQueue(
  work: (sidecar: TestSidecar, world: World) => Promise<unknown>,
  before?: (sidecar: TestSidecar) => unknown,
): Feature[2] {
  return async (world, messages: string[]) => {
    const sidecar = await startSidecar();
    await inParallel(messages.length, (at) =>
      ok(sidecar.agent.post('/api/events', { kind: 'send', message: messages[at] })),
    );
    await before?.(sidecar);
    return () => work(sidecar, world).then(() => sidecar.stop);
  };
}

async function drain(sidecar: TestSidecar, { hub }: World): Promise<void> {
  await ok(hub.admin.post('/api/workers', { name: newName(), ticket: sidecar.ticket }));
  while ((await sidecar.status()).queued > 0) await sleep(2);
  equal((await sidecar.status()).setAside, 0);
}

const command = (line: string): Feature => [`\`${line}\``, 'workers', (world) => () => notify(world, line.split(' '))];

const own: Feature[] = [
  command('sidecar ticket'),
  command('sidecar exec -- true'),
  [
    'start',
    'queued requests',
    withQueue(
      ({ start }) => start(),
      ({ kill }) => kill(),
    ),
  ],
  ['a backlog drains', 'queued requests', withQueue(drain)],
];

export const measure = () =>
  measureGrowth('Sidecar', [...agentRequests, ...own], async (world) => through(world, await startWorker(world.hub)));
