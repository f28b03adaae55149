import { expect, onTestFinished, test } from 'vitest';
import { spawnHub } from '../support/hub-process.ts';
import { createModel } from '../support/model.ts';
import { onServer } from '../support/on-server.ts';

const seed = Number(process.env.MODEL_SEED ?? 20_270);

test.each(['embedded', 'postgres'])(`random work and kills keep every promise (%s, seed ${seed})`, async (store) => {
  const hub = await spawnHub({
    env: store === 'postgres' ? await onServer() : {},
  });
  onTestFinished(() => hub.stop());
  let restarts = 0;
  const model = createModel(hub, await hub.pair(), seed, async () => {
    await hub.kill(restarts++ % 2 ? 'SIGTERM' : 'SIGKILL');
    await hub.start();
  });
  for (let step = 0; step < 200; step++) await model.step(60);
  expect(restarts).toBeGreaterThan(0);
  expect(model.known.map(({ state }) => state)).toEqual(
    expect.arrayContaining(['sent', 'answered', 'expired', 'cancelled']),
  );
});
