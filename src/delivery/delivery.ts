import { seedHomeAssistant } from '../actions/home-assistant.ts';
import type { Verdict } from '../contract/event.ts';
import type { Core } from '../hub.ts';
import { iso } from '../live/present.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import { burstKeyOf, judgeEvent, judgeForScreen, type Ruling } from './policy.ts';
import { Poster } from './post.ts';
import { startQueue } from './queue.ts';
import { circumstancesOf } from './settings.ts';
import { loadVapid, vapidProblem } from './vapid.ts';

export interface Delivery {
  /** Synchronous and cheap: it runs for every publish (`phone`) and for every event on the feed (`screen`). */
  verdict(event: StoredEvent, audience: 'phone' | 'screen', now: number): Verdict;
  vapidKey: string;
  /** Resolves once this hub knows of every change to destinations and presence so far. */
  refresh(): Promise<void>;
  stop(): Promise<void>;
}

const rememberedAlerts = 1000;

function toVerdict(ruling: Ruling): Verdict {
  if (ruling.action === 'send') return ruling;
  const { reason } = ruling;
  if (ruling.action !== 'hold') return { action: 'skip', reason };
  if (ruling.until !== undefined) return { action: 'hold', until: iso(ruling.until), reason };
  return { action: 'skip', reason: `${reason}, so it is held until the owner changes that` };
}

export async function startDelivery(core: Core): Promise<Delivery> {
  const { store, config, log } = core;
  const vapid = await loadVapid(store, config);
  const problem = vapidProblem(config);
  if (problem) log.warn({}, problem);
  await seedHomeAssistant(store, config, Date.now());
  const queue = await startQueue(core, { core, vapid, poster: new Poster() });

  /** The latest automatic alert of each session and kind that this hub let through to screens. */
  const alerts = new Map<string, Pick<StoredEvent, 'seq' | 'createdAt'>>();

  function forScreen(event: StoredEvent, now: number): Ruling {
    const key = event.content.automatic ? burstKeyOf(event) : undefined;
    const last = key === undefined ? undefined : alerts.get(key);
    const burst = last && last.seq < event.seq ? [last.createdAt] : [];
    const ruling = judgeForScreen(event, burst, circumstancesOf(store, [], now));
    if (key && ruling.action === 'send' && event.seq > (last?.seq ?? 0)) {
      if (alerts.size >= rememberedAlerts) alerts.clear();
      alerts.set(key, { seq: event.seq, createdAt: event.createdAt });
    }
    return ruling;
  }

  function forPhone(event: StoredEvent, now: number): Ruling {
    // A feed that catches up comes in the order of change, so alerts are also noted here, in the order of arrival.
    if (event.content.automatic) forScreen(event, now);
    const { destinations, presences } = queue.known();
    if (destinations.length && destinations.every(({ takes }) => takes === 'nothing')) {
      return { action: 'skip', reason: 'every device is set to take nothing' };
    }
    return judgeEvent(event, circumstancesOf(store, destinations.length ? presences : [], now));
  }

  return {
    verdict: (event, audience, now) => toVerdict(audience === 'phone' ? forPhone(event, now) : forScreen(event, now)),
    vapidKey: vapid.publicKey,
    refresh: queue.refresh,
    stop: queue.stop,
  };
}
