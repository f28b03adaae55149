import { revoked } from './authenticate.ts';
import type { Call } from './route.ts';

/** Runs a long request, calling `end` if its client leaves, its credential is revoked or the hub stops. */
export async function whileOpen<Result>(
  { hub, context, caller }: Call,
  end: () => void,
  run: () => Promise<Result>,
): Promise<Result> {
  const { outgoing } = context.env;
  const letGo = hub.credentials.hold(caller, end);
  outgoing.on('close', end);
  // Either may have happened while the route was still reading.
  if (outgoing.destroyed || hub.credentials.isRevoked(caller)) end();
  try {
    const result = await run();
    if (hub.credentials.isRevoked(caller)) throw revoked();
    return result;
  } finally {
    letGo();
    outgoing.off('close', end);
    end();
  }
}
