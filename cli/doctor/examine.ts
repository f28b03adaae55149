import type { Device, Identity } from '../../src/contract/access.ts';
import type { DestinationList, TestResult } from '../../src/contract/destinations.ts';
import type { PolicySettings } from '../../src/contract/policy.ts';
import { version } from '../../src/contract/version.ts';
import type { SidecarIdentity, Worker } from '../../src/contract/workers.ts';
import { type Client, connect, createClient, patienceMs } from '../client.ts';
import { type Finding, failed, failureOf, type Outcome, ok, skipped, warning } from './finding.ts';
import {
  judgeClock,
  judgeDestination,
  judgeDevice,
  judgeOutbox,
  judgeReach,
  judgeTest,
  judgeVersion,
  judgeWorker,
} from './judge.ts';

/** The hub itself waits 12 s for word of a test. */
const testPatienceMs = 15_000;
const seeLog = "Try again, and see the hub's log.";

/** It is sent no token, so that whatever answers there learns nothing. */
async function checkAddress(publicUrl: string | undefined, devices: Device[]): Promise<Outcome> {
  const url = publicUrl ?? devices.find(({ baseUrl }) => baseUrl.startsWith('https:'))?.baseUrl;
  const setUp =
    'Put it behind `tailscale serve --bg PORT` or Caddy, then run `notify serve --public-url https://THAT-ADDRESS`.';
  if (!url) return warning('the hub has no https address, so a phone can get no Web Push', setUp);
  if (!url.startsWith('https:')) return warning(`${url} is not https, so a phone can get no Web Push`, setUp);
  try {
    const reply = await createClient({ url, via: 'hub', source: 'its public URL' }).get<{ ok?: boolean } | null>(
      '/healthz',
    );
    if (!reply?.ok) throw new Error(`${url} answers, but not as the hub does.`);
  } catch (error) {
    return failed(
      failureOf(error, '').detail.replace(' Likely causes:', ''),
      "Check the proxy, its certificate and the name's DNS. If only this machine is kept from that address, try it on the phone.",
    );
  }
  if (publicUrl) return ok(`${url} answers`);
  return warning(`${url} answers, but the hub's links do not use it`, `Run \`notify serve --public-url ${url}\`.`);
}

/** The admin token of the same hub that this machine's agents use, if it has that. */
function adminFor({ connection }: Client): Client | undefined {
  const admin = connection.via === 'hub' ? connect('admin') : undefined;
  return admin?.connection.token && admin.connection.url === connection.url ? admin : undefined;
}

async function* examineDelivery(admin: Client, sendTests: boolean): AsyncGenerator<Finding> {
  const { publicUrl, now } = await admin.get<Identity>('/api/me');
  const { items: devices } = await admin.get<{ items: Device[] }>('/api/devices');
  yield { check: 'address', ...(await checkAddress(publicUrl, devices)) };

  const listDestinations = (): Promise<DestinationList> => admin.get('/api/destinations');
  if (sendTests) {
    const tests = (await listDestinations()).items.map(async ({ id, name }) => {
      const test = admin.post<TestResult>(
        `/api/destinations/${id}/test`,
        {},
        { timeoutMs: testPatienceMs + patienceMs() },
      );
      return { check: 'test', name, ...(await test.then(judgeTest, (error) => failureOf(error, seeLog))) };
    });
    for (const test of tests) yield await test;
  }

  const { items: destinations, vapidProblem } = await listDestinations();
  const mend = 'Restart the hub after changing it. Until then, no iPhone or Safari gets a push.';
  yield {
    check: 'vapid',
    ...(vapidProblem ? warning(vapidProblem, mend) : ok('push services can accept its contact address')),
  };
  for (const device of devices) {
    const routes = destinations.filter(({ deviceId }) => deviceId === device.id);
    yield { check: 'device', name: device.name, ...judgeDevice(device, routes) };
  }
  for (const destination of destinations.filter(({ channel }) => channel !== 'webpush')) {
    yield { check: 'channel', name: destination.name, ...judgeDestination(destination) };
  }
  yield {
    check: 'reach',
    ...judgeReach(destinations, await admin.get<PolicySettings>('/api/settings/policy'), Date.parse(now)),
  };
  for (const worker of (await admin.get<{ items: Worker[] }>('/api/workers')).items) {
    yield { check: 'worker', name: worker.name, ...judgeWorker(worker) };
  }
}

/** Returns the identity that the agents' token has, if it has one. */
async function* examineToken(client: Client): AsyncGenerator<Finding, Identity | undefined> {
  const sentMs = Date.now();
  let me: Identity | SidecarIdentity;
  try {
    me = await client.get('/api/me');
  } catch (error) {
    yield { check: 'token', ...failureOf(error, seeLog) };
    return undefined;
  }
  const clock = judgeClock(Date.parse(me.now), sentMs, Date.now());
  const wrongKind = failed(
    `it is the ${me.kind} token, which cannot send or ask`,
    '`notify token create NAME` makes an agent token.',
  );
  yield { check: 'token', ...(me.kind === 'agent' || me.kind === 'reader' ? ok(`accepted as ${me.name}`) : wrongKind) };
  yield { check: 'version', ...judgeVersion(version, me.version, client.connection.via) };
  yield 'sidecar' in me ? { check: 'outbox', ...judgeOutbox(me.sidecar) } : { check: 'clock', ...clock };
  return me;
}

/** Follows an event's path from this machine to the owner, as far as this machine's credentials can see. */
export async function* examine(sendTests: boolean): AsyncGenerator<Finding> {
  let client: Client | undefined;
  try {
    client = connect();
    await client.get('/healthz');
  } catch (error) {
    yield { check: client?.connection.via ?? 'hub', ...failureOf(error, 'Mend that, then run `notify doctor` again.') };
    return;
  }
  const { url, via, source } = client.connection;
  yield { check: via, ...ok(`${url} answers (from ${source})`) };
  const me = yield* examineToken(client);
  try {
    const admin = adminFor(client);
    if (admin) return yield* examineDelivery(admin, sendTests);
  } catch (error) {
    yield { check: 'delivery', ...failureOf(error, seeLog) };
    return;
  }
  if (me?.publicUrl && via === 'hub') yield { check: 'address', ...(await checkAddress(me.publicUrl, [])) };
  yield {
    check: 'delivery',
    ...(sendTests ? failed : skipped)(
      'devices, channels and workers are checked only with the admin token',
      "Run `notify doctor` as the hub's user, on its machine.",
    ),
  };
}
