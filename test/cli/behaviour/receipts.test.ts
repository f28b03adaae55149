import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ok } from '../../support/api.ts';
import { type CliWorld, startCliWorld } from '../../support/cli-world.ts';
import { type PushService, startPushService } from '../../support/push-service.ts';

let service: PushService;
let world: CliWorld;
beforeAll(async () => {
  service = await startPushService();
  world = await startCliWorld({ NOTIFY_PUSH_ORIGINS: service.origin });
});
afterAll(async () => {
  await world?.stop();
  await service.stop();
});

const run = (args: string[]) => world.machine.run(args);
const statusOf = (id: string) => async () => (await run(['status', id])).stdout;

async function enrol(name: string) {
  const phone = await service.enrol(world.hub, name);
  onTestFinished(() => ok(world.hub.admin.delete(`/api/devices/${phone.device.id}`)));
  return phone;
}

test('a sender is told when nothing is set up to reach a phone', async () => {
  expect(await run(['send', 'Hello'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('nothing is set up to reach a phone'),
  });
});

test('a sender is told when --dedupe matches', async () => {
  const first = await world.publish(['send', 'Disk is filling', '--dedupe', 'disk']);
  const { stdout, stderr } = await run(['send', 'Disk is fuller', '--dedupe', 'disk', '--json']);
  expect([JSON.parse(stdout).id, stderr]).toEqual([first.id, expect.stringContaining('Not sent again')]);
});

test('a send that goes out says nothing, and status follows an ask from stored to collected', async () => {
  await enrol('Pixel');
  expect(await run(['send', 'Hello'])).toMatchObject({ code: 0, stdout: '', stderr: '' });
  const { id } = await world.publish(['ask', '--background', 'Merge\x1b[2J?', 'Merge', 'Hold']);
  await expect
    .poll(statusOf(id))
    .toMatch(
      /pending\n.*Merge\ufffd.*\n +stored .*\n +accepted .* Pixel \(webpush\)\n +expires .* no agent is waiting/,
    );
  await world.answer(id, { choice: 0 });
  await run(['wait', id]);
  await expect.poll(statusOf(id)).toMatch(/accepted .*\n +answered .* on Phone: Merge\n +collected /);
});

test('a held ask says why and until when, and a skipped send why', async () => {
  await enrol('Pixel');
  const pausedUntil = '2099-01-02T03:04:05.000Z';
  await ok(world.phone.patch('/api/settings/policy', { paused: true, pausedUntil }));
  onTestFinished(() => ok(world.phone.patch('/api/settings/policy', { paused: false })));
  const { stdout, stderr } = await run(['ask', '--background', 'Go?', 'Yes', 'No']);
  expect(stderr).toContain('Held until 2099-01-02 03:04:05: notifications are paused');
  expect(stderr).toMatch(/It expires first, at .* a longer --timeout/);
  await expect.poll(statusOf(stdout)).toMatch(/held .* Pixel \(webpush\): notifications are paused/);
  expect((await run(['send', 'Hello'])).stderr).toContain('Not pushed: notifications are paused');
});

test('a dead subscription shows in status, and the next sender is told', async () => {
  (await enrol('Pixel')).fail(410);
  const { id } = await world.publish(['send', 'Hello']);
  await expect.poll(statusOf(id)).toMatch(/failed .* Pixel \(webpush\): \w/);
  expect(await run(['send', 'Again'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('cannot reach Pixel'),
  });
});
