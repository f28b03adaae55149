// What `notify doctor` makes of the hub's replies. Nothing here calls anything.

import type { Device } from '../../src/contract/access.ts';
import { type Destination, dailyPushes, type TestResult } from '../../src/contract/destinations.ts';
import { isPaused, type PolicySettings } from '../../src/contract/policy.ts';
import type { SidecarIdentity, Worker } from '../../src/contract/workers.ts';
import { isLoopbackUrl } from '../connection.ts';
import { formatDuration } from '../duration.ts';
import { formatTime } from '../format.ts';
import { failed, type Outcome, ok, warning } from './finding.ts';

const noticeableSkewMs = 30_000;
/** Receivers of signed webhooks commonly refuse a timestamp that is further off. */
const harmfulSkewMs = 5 * 60_000;

/** The API changes incompatibly only with the major version, or before 1.0 with the minor. */
function seriesOf(version: string): string | undefined {
  return /^0\.\d+|^\d+/.exec(version)?.[0];
}

export function judgeVersion(own: string, other: string, via: 'hub' | 'sidecar'): Outcome {
  if (own === other) return ok(`this CLI and the ${via} are both ${own}`);
  const ownIsNewer = own.localeCompare(other, 'en', { numeric: true }) > 0;
  const upgrade = ownIsNewer
    ? `Upgrade the ${via} to ${own}, and restart it.`
    : `Upgrade notify on this machine to ${other}.`;
  if (seriesOf(own) !== seriesOf(other))
    return failed(`this CLI is ${own}, which the ${via} at ${other} cannot serve`, upgrade);
  if (ownIsNewer)
    return warning(`this CLI is ${own}, and the ${via} at ${other} may refuse its newer options`, upgrade);
  return ok(`this CLI is ${own}, which the ${via} at ${other} serves`);
}

/** The hub read its clock at some moment between the request and its reply. */
export function judgeClock(hubMs: number, sentMs: number, receivedMs: number): Outcome {
  const skewMs = hubMs - Math.min(Math.max(hubMs, sentMs), receivedMs);
  if (Math.abs(skewMs) < noticeableSkewMs) return ok("the hub's agrees with this machine's");
  const length = formatDuration(Math.abs(skewMs));
  return (Math.abs(skewMs) < harmfulSkewMs ? warning : failed)(
    `the hub's is ${length} ${skewMs > 0 ? 'ahead of' : 'behind'} this machine's`,
    'Turn on network time on both, as with `timedatectl set-ntp true`. Push services refuse a hub whose clock is wrong.',
  );
}

export function judgeOutbox({ hubConnected, hubSeenAt, queued, setAside }: SidecarIdentity['sidecar']): Outcome {
  if (!hubSeenAt && !hubConnected) {
    return failed(
      `no hub has connected to this sidecar; ${queued} queued`,
      'On the hub, run `notify worker add NAME TICKET` with the ticket that `notify sidecar` prints.',
    );
  }
  if (!hubConnected) {
    return failed(
      `the hub was last here at ${formatTime(hubSeenAt ?? '')}; ${queued} queued`,
      'Check that the hub runs and can reach this machine. There, `notify doctor` names the cause.',
    );
  }
  if (setAside)
    return warning(`the hub is connected; ${setAside} set aside`, 'Settings → Workers in the app says why.');
  return ok(`the hub is connected; ${queued} queued`);
}

export function judgeDestination(destination: Destination): Outcome {
  const {
    health,
    problem = health,
    fix = 'Send it a test from Settings in the app.',
    takes,
    acceptedAt,
    confirmedAt,
  } = destination;
  if (health !== 'ok' && health !== 'untried') return failed(problem, fix);
  if (takes === 'nothing') return ok('set to get nothing');
  if ((destination.sentToday ?? 0) >= dailyPushes) {
    return failed(
      `its ${dailyPushes} pushes for today are used`,
      'They return at midnight UTC. Set it to get only what needs you.',
    );
  }
  if (!acceptedAt) return warning('nothing has been sent there yet', '`notify doctor --test` sends a test.');
  if (confirmedAt) return ok(`last confirmed at ${formatTime(confirmedAt)}`);
  if (destination.channel !== 'webpush' && destination.channel !== 'home-assistant')
    return ok(`last accepted at ${formatTime(acceptedAt)}`);
  return warning(
    'pushes are accepted, and none is known to have arrived',
    '`notify doctor --test` sends one and waits for word.',
  );
}

export function judgeDevice({ baseUrl }: Device, routes: Destination[]): Outcome {
  const push = routes.find(({ channel }) => channel === 'webpush');
  if (push) return judgeDestination(push);
  if (routes.length) return ok('reached through Home Assistant');
  if (baseUrl.startsWith('http:') && !isLoopbackUrl(baseUrl)) {
    return warning(`paired at ${baseUrl}, where browsers allow no push`, "Pair it again at the hub's https address.");
  }
  return warning('push is off', 'Open the app on it, and turn notifications on in Settings → Devices.');
}

export function judgeTest({ outcome, detail }: TestResult): Outcome {
  if (outcome === 'confirmed' || outcome === 'accepted') return ok(detail);
  return failed(detail, 'Mend that, then run `notify doctor --test` again.');
}

/** Whether a question asked now would be pushed anywhere. */
export function judgeReach(destinations: Destination[], policy: PolicySettings, nowMs: number): Outcome {
  const usable = destinations.filter(
    ({ channel, health, takes }) =>
      channel !== 'speech' && health !== 'dead' && (takes === 'everything' || takes === 'needs-you'),
  );
  if (usable.length === 0) {
    return failed(
      'nothing is set up to tell you of a question',
      'Pair a device with `notify pair` and turn notifications on there, or add a channel in Settings.',
    );
  }
  const where = 'Change that in Settings → Interruptions.';
  if (policy.suppress === 'everything') return warning('everything is suppressed', where);
  if (isPaused(policy, nowMs))
    return warning(`pushes are paused${policy.pausedUntil ? ` until ${formatTime(policy.pausedUntil)}` : ''}`, where);
  const quiet = policy.quietHours ? `, outside quiet hours (${policy.quietHours.from} to ${policy.quietHours.to})` : '';
  return ok(`a question goes to ${usable.map(({ name }) => name).join(', ')}${quiet}`);
}

export function judgeWorker({
  online,
  compatible,
  version,
  problem,
  lastSeenAt,
  queued,
  address,
  setAside,
}: Worker): Outcome {
  if (!compatible) {
    return failed(
      `its sidecar is ${version}, which the hub cannot serve`,
      problem ?? 'Put the same version of notify on both machines.',
    );
  }
  if (!online) {
    return failed(
      `offline since ${formatTime(lastSeenAt)}${problem ? `: ${problem}` : ''}`,
      `Check that \`notify sidecar\` runs there, and that the hub can reach ${address}.`,
    );
  }
  const [latest] = setAside;
  if (latest)
    return warning(
      `online; ${setAside.length} set aside, the latest ${latest.what}: ${latest.reason}`,
      'Review and dismiss them in Settings → Workers.',
    );
  return ok(`online; ${queued} queued`);
}
