import { expect, onTestFinished, test } from 'vitest';
import { ok } from '../support/api.ts';
import { bothSizes, button, expectText, useApp } from '../support/app-page.ts';
import { axeViolations } from '../support/browser.ts';
import { startWorker } from '../support/sidecar.ts';

const app = useApp();

test('with its worker offline, a session has no news and an answer waits', async () => {
  const worker = await startWorker(app.hub, undefined, 'gpu');
  onTestFinished(() => worker.stop());
  const asks = [];
  for (const size of bothSizes)
    asks.push(
      await ok(
        worker.agent.post('/api/events', {
          kind: 'ask',
          message: `On a ${size}?`,
          options: ['Yes', 'No'],
          session: app.session(),
        }),
      ),
    );
  await expect.poll(async () => (await ok(app.other.get('/api/inbox'))).needsYou).toHaveLength(2);
  await worker.kill('SIGTERM');
  await expect.poll(async () => (await app.readSession(asks[0].session)).worker.online).toBe(false);

  for (const [at, size] of bothSizes.entries()) {
    const { id, session } = asks[at];
    const page = await app.open(size);
    await expectText(page.locator('.session-row', { hasText: session.title }), /\(offline\)\s+no news since \d/);
    const card = page.locator(`article[data-event="${id}"]`);
    await button(card, 'Yes').click();
    await expectText(card, 'Not delivered yet: gpu is offline');
    expect(await axeViolations(page)).toEqual([]);
  }
});
