// As shipped, PGlite never calls fsync, and a power cut loses every commit. This module is what makes it durable.
import { fsyncSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { plannerSettings } from '../statement-names.ts';
import { syncPath } from './sync-path.ts';

type EmscriptenOptions = Parameters<NodeFS['init']>[1];

interface NodeFileSystem {
  realPath(node: unknown): string;
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
}

/** EIO, as Emscripten numbers it. An exception here would be swallowed and the commit acknowledged; this panics. */
const ioError = 29;

function addFsync(module: unknown): void {
  const { NODEFS } = module as { NODEFS: NodeFileSystem };
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    try {
      if (nfd === undefined) syncPath(NODEFS.realPath(node));
      else fsyncSync(nfd);
      return 0;
    } catch {
      return ioError;
    }
  };
}

class DurableFileSystem extends NodeFS {
  readonly #onPanic: () => void;

  constructor(folder: string, onPanic: () => void) {
    super(folder);
    this.#onPanic = onPanic;
  }

  override async init(pg: PGlite, options: EmscriptenOptions): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(pg, options);
    const preRun = [...(emscriptenOpts.preRun ?? []), addFsync];
    return { emscriptenOpts: { ...emscriptenOpts, preRun, onAbort: this.#onPanic } };
  }
}

const parameters = {
  // Its fdatasync does nothing.
  wal_sync_method: 'fsync',
  max_wal_size: '64MB',
  // Reads come from the page cache, so a larger buffer would hold the same pages twice.
  shared_buffers: '32MB',
  random_page_cost: '1.1',
  ...plannerSettings,
};

/** `onPanic` must end the thread: after a panic the next query would hang it. */
export function openDurablePglite(folder: string, onPanic: () => void): Promise<PGlite> {
  // By default V8 optimises hundreds of Postgres's functions during start-up alone, and the compiler's 60 to 100 MB
  // stay resident. With this budget it optimises only what stays hot under load.
  setFlagsFromString('--wasm-tiering-budget=2000000000');
  return PGlite.create({
    fs: new DurableFileSystem(folder, onPanic),
    startParams: [
      ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
      ...Object.entries(parameters).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
  });
}
