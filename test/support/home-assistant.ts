// A stand-in for Home Assistant and its companion apps. It runs the blueprints that the hub gives out, and notes as a
// fault whatever the real relay would refuse or drop, or the real app would run.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'yaml';
import { createInbox, createScript, serveStandIn } from './stand-in.ts';

const sharedKeys = ['tag', 'image', 'actions', 'color', 'notification_icon'];
const knownKeys = {
  android: [
    ...sharedKeys,
    'clickAction',
    'channel',
    'importance',
    'vibrationPattern',
    'confirmation',
    'priority',
    'ttl',
  ],
  ios: [...sharedKeys, 'url', 'push'],
};
const commands = /^(TTS|remove_channel|request_location_updates?|clear_badge|delete_alert|(command|update|kiosk)_\w+)$/;

function findPython() {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'python3'));
  const python = candidates.find((path) => spawnSync(path, ['-c', 'import jinja2']).status === 0);
  if (!python) throw new Error('these tests need Jinja2: sudo apt-get install python3-jinja2');
  return python;
}

function instantiate(blueprint: string, given: object) {
  const read = (resolve) => parse(blueprint, { customTags: [{ tag: '!input', resolve }] });
  const { input } = read(String).blueprint;
  return read((name) => given[name] ?? input[name].default);
}

function faultsOf(platform, channels: Map<string, string>, notification) {
  const { title = '', message, data } = notification;
  const { actions = [], channel, importance, vibrationPattern } = data;
  const android = platform === 'android';
  const traits = `${importance} ${vibrationPattern}`;
  if (channel && !channels.has(channel)) channels.set(channel, traits);
  const size = Buffer.byteLength(JSON.stringify(notification) + (android ? '' : title + message));
  return Object.entries({
    'the text is not a string': typeof message !== 'string' || typeof title !== 'string',
    'the message is a command': commands.test(String(message).trim()),
    'the relay drops a key': Object.keys(data).some((key) => !knownKeys[platform].includes(key)),
    'it is too large': size > 4096,
    'it has too many buttons': actions.length > 3,
    'an action holds more than strings': actions.flatMap(Object.values).some((value) => typeof value !== 'string'),
    'Android would read markup': android && /<|\\n/.test(title + message),
    'a ttl is in milliseconds': Boolean(data.ttl),
    'a channel keeps its first traits': channel && channels.get(channel) !== traits,
    'the tag is too long for iOS': !android && Buffer.byteLength(data.tag) > 64,
    'a link is not on the web': [data.clickAction, data.url, data.image].some((url) => url && !/^https?:/.test(url)),
  }).flatMap(([fault, found]) => (found ? [fault] : []));
}

export async function startHomeAssistant(platforms: Record<string, 'android' | 'ios'>, speakers: string[]) {
  const webhookId = 'a-long-random-id';
  const python = spawn(findPython(), [join(import.meta.dirname, 'run-automations.py')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const [calls, script, faults] = [createInbox(), createScript(), [] as string[]];
  const channels = new Map<string, string>();

  async function fire(match: object, details: object) {
    python.stdin.write(`${JSON.stringify([match, details])}\n`);
    const { value, done } = await lines.next();
    const made = done ? [] : JSON.parse(value);
    for (const call of made) {
      if (call.action === 'error') faults.push(call.data);
      if (platforms[call.action]) faults.push(...faultsOf(platforms[call.action], channels, call.data));
      calls.add(call);
    }
    return made;
  }

  const server = await serveStandIn(({ path, headers, body }, reply) => {
    if (script.play(reply)) return;
    // Whatever becomes of it, and before the automation has run.
    reply(200);
    const json = headers['content-type']?.includes('json') ? JSON.parse(body) : undefined;
    fire({ webhook_id: path.replace('/api/webhook/', '') }, { json });
  });

  return {
    webhookUrl: `${server.origin}/api/webhook/${webhookId}`,
    faults,
    calls: calls.items,
    next: calls.next,
    fail: script.fail,
    /** Does what the owner does with the texts that Settings shows. */
    paste(files: { path: string; text: string }[]) {
      const inputs = { webhook_id: webhookId, phones: Object.keys(platforms), speakers, engine: 'tts.piper' };
      const automations = files
        .filter(({ path }) => path.startsWith('blueprints/'))
        .map(({ text }) => instantiate(text, inputs));
      const configuration = parse(files.find(({ path }) => path === 'configuration.yaml').text);
      python.stdin.write(`${JSON.stringify({ automations, ...configuration })}\n`);
    },
    post: (json: object) => fire({ webhook_id: webhookId }, { json }),
    /** An event from a phone. Android adds its own secret to each. */
    emit: (type: 'action' | 'received', data: object) =>
      fire(
        { event_type: `mobile_app_notification_${type}` },
        { event: { data: { ...data, webhook_id: 'phone-secret' } } },
      ),
    async stop() {
      await server.stop();
      python.stdin.end();
      await once(python, 'close');
    },
  };
}
