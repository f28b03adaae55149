import { afterAll, beforeAll, expect, test } from 'vitest';
import { type CliWorld, startCliWorld } from '../../support/cli-world.ts';
import { bashCall, hookedSession } from '../../support/hooks.ts';
import { lines } from '../../support/transcripts.ts';

let world: CliWorld;
beforeAll(async () => {
  world = await startCliWorld();
});
afterAll(() => world.stop());

test('a turn is a state and one notice, with its cost and title and none of the conversation', async () => {
  const session = hookedSession(world);
  session.write(lines.prompt('private prompt'), lines.title('Fix the checkout'), lines.response({ input_tokens: 2e5 }));
  session.write(lines.closing('private reply'));
  await session.fire('UserPromptSubmit', { prompt: 'private prompt' });
  const stop = () => session.fire('Stop', { last_assistant_message: 'private reply' });
  await Promise.all([stop(), stop()]);
  await session.fire('Notification', { notification_type: 'idle_prompt', message: 'private reply' });

  await expect.poll(session.read).toMatchObject({ state: 'finished', title: 'Fix the checkout', project: 'shop' });
  const events = await session.events();
  expect(events).toMatchObject([{ code: 'session.finished', cost: expect.stringContaining('$1.00') }]);
  expect(JSON.stringify([events, await session.read()])).not.toContain('private');
});

test('a permission is allowed from the phone, with its command masked and only in the detail', async () => {
  const session = hookedSession(world);
  const hook = session.start('PermissionRequest', bashCall('API_KEY=abc123def ./deploy "--prod"'));
  const ask = await session.pending();
  expect(ask).toMatchObject({
    title: 'Claude Code',
    message: 'Allow Bash?',
    options: ['Allow', 'Deny'],
    detail: { format: 'shell', text: 'API_KEY=•••••• ./deploy "--prod"' },
  });
  expect(JSON.stringify({ ...ask, detail: undefined })).not.toContain('deploy');

  await world.answer(ask.id, { choice: 0 });
  expect(await session.replyOf(hook)).toEqual({ hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } });
  await expect.poll(async () => (await world.seen(ask.id)).receipt.collectedAt).toBeDefined();
});

test('an answer that nobody collected is handed over once', async () => {
  const session = hookedSession(world);
  const ask = await world.publish(['ask', '--background', '--session', session.id, 'Which one?', 'Red', 'Blue']);
  await world.answer(ask.id, { choice: 1 });
  await expect.poll(async () => (await world.machine.json(['status', ask.id, '--json'])).state).toBe('answered');

  expect(await session.fire('Stop')).toEqual({
    hookEventName: 'Stop',
    additionalContext: `The user answered your ask ${ask.id} ("Which one?"): Blue`,
  });
  expect(await session.fire('UserPromptSubmit')).toBeUndefined();
  expect(await session.codes()).not.toContain('session.finished');
});

test('with --share the last message goes with each state and ask', async () => {
  const session = hookedSession(world);
  const shared = { flags: ['--share'] };
  session.write(lines.closing('I will run the tests.'));
  const hook = session.start('PermissionRequest', bashCall('npm test'), shared);
  expect((await session.pending()).shared).toBe('I will run the tests.');
  await hook.stop();
  await session.fire('Stop', { last_assistant_message: 'They pass.' }, shared);
  await expect.poll(async () => (await session.events())[0].shared).toBe('They pass.');
});
