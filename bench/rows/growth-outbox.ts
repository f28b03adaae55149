import { startSidecar } from '../../test/support/sidecar.ts';
import { agentWrites } from '../growth/agent-requests.ts';
import { measureGrowth } from '../growth/compare.ts';
import { through } from '../growth/world.ts';

export const measure = () =>
  measureGrowth('Sidecar with its hub away', agentWrites, async (world) => through(world, await startSidecar()));
