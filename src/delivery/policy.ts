// What may interrupt the owner. Everything here is pure, and none of it changes an event: a ruling only decides a push.
import { hasRunOut } from '../actions/deadline.ts';
import { dailyPushes } from '../contract/destinations.ts';
import { type CountedRule, isPaused, type PolicySettings } from '../contract/policy.ts';
import type { StoredEvent } from '../store/queries/read-events.ts';
import type { DeliveryRow, DestinationRow, PresenceRow } from '../store/schema/deliveries.ts';
import { quietUntil } from './quiet-hours.ts';

type Rule = CountedRule | 'delay' | 'snooze' | 'reminder' | 'other-route';

/** A hold without an end lasts until the settings change. `fail` is a skip after which a fallback should step in. */
export type Ruling =
  | { action: 'send' }
  | { action: 'hold'; rule: Rule; reason: string; until?: number }
  | { action: 'skip' | 'fail'; rule?: Rule; reason: string };

export interface Circumstances {
  policy: PolicySettings;
  timeZone?: string;
  presences: PresenceRow[];
  now: number;
}

/** One delivery, with all that its ruling depends on. */
export interface Case {
  event: StoredEvent;
  row: DeliveryRow;
  destination: DestinationRow;
  /** When others of its burst were pushed to this destination, oldest first. */
  burst: number[];
  /** It is late, and a newer send with its key is pushed in its own right. */
  outdated?: boolean;
  /** The other route to the same phone. */
  twin?: { row: DeliveryRow; leads: boolean; failing: boolean };
}

export const foldWindowMs = 60_000;
export const testCode = 'delivery.test';
/** Of the relay's daily pushes, these are kept for decisions and critical events. */
const reservedPushes = 100;
/** Speech is about the moment, so it is not tried for long. */
const speechLifeMs = 180_000;
const dayMs = 86_400_000;
const twinRecheckMs = 5000;

const send: Ruling = { action: 'send' };
const skip = (reason: string, rule?: Rule): Ruling => ({ action: 'skip', reason, rule });
const hold = (reason: string, rule: Rule, until?: number): Ruling => ({ action: 'hold', reason, rule, until });

const isDecision = (event: StoredEvent): boolean => event.kind !== 'send';
const isStateNotice = ({ code }: StoredEvent): boolean => code === 'session.blocked' || code === 'session.failed';

export function isTest({ owner, code }: StoredEvent): boolean {
  return owner === 'hub' && code === testCode;
}

/** "Needs you", whether or not it has been seen. */
function needsPerson(event: StoredEvent): boolean {
  const { level, selfHealing } = event;
  return isDecision(event) || isStateNotice(event) || level === 'critical' || (level === 'warning' && !selfHealing);
}

export function isBackgroundNoise(event: StoredEvent): boolean {
  const background = event.sessionFacts?.background ?? event.content.session?.background;
  return Boolean(background) && !needsPerson(event) && event.type !== 'error';
}

export function isFoldable(event: StoredEvent): boolean {
  return !isDecision(event) && !event.hasButtons && event.level !== 'critical' && !event.content.final;
}

/** Whether it waited with others, with which it may become one summary. */
export function wasGathered({ heldBy }: DeliveryRow): boolean {
  return heldBy === 'fold' || heldBy === 'quiet-hours';
}

/** Automatic alerts are counted by session and kind, for the throttle; other sends by session, for folding. */
export function burstKeyOf(event: StoredEvent): string | undefined {
  // The outcome of an `--action-cmd` follows the owner's own tap, so each is awaited.
  if (isDecision(event) || event.sessionId === null || event.code?.startsWith('action.')) return undefined;
  return event.content.automatic ? `alert ${event.code} ${event.sessionId}` : `send ${event.sessionId}`;
}

export function sentToday({ acceptedAt, sentThatDay }: DestinationRow, now: number): number {
  return Math.floor((acceptedAt ?? 0) / dayMs) === Math.floor(now / dayMs) ? sentThatDay : 0;
}

function firstDueAt({ createdAt, content }: StoredEvent): number {
  return createdAt + Math.round((content.delaySeconds ?? 0) * 1000);
}

function judgeRelevance(event: StoredEvent, now: number): Ruling | undefined {
  if (event.state === 'answered' || event.state === 'cancelled') return skip(`it was ${event.state} first`);
  if (event.state === 'expired' || hasRunOut(event, now)) return skip('it expired');
  if (isDecision(event) || event.clearedBy === 'replacement') return undefined;
  if (event.answer) return skip('it was answered first');
  if (event.clearedBy) return skip(event.clearedBy === 'agent' ? 'the agent withdrew it' : 'it was cleared first');
  return event.content.automatic && event.seenAt !== null ? skip('it was seen first') : undefined;
}

function judgeSuppression(event: StoredEvent, { policy, now }: Circumstances): Ruling | undefined {
  const { suppress, exemptCodes, pausedUntil } = policy;
  const silence = isDecision(event) ? hold : skip;
  if (suppress === 'everything') return silence('all notifications are suppressed', 'suppress');
  if (isPaused(policy, now)) {
    const until = pausedUntil === undefined ? undefined : Date.parse(pausedUntil);
    return silence('notifications are paused', 'pause', until);
  }
  if (isDecision(event)) return undefined;
  if (suppress !== 'nothing' && suppress.includes(event.level) && !exemptCodes.includes(event.code ?? '')) {
    return skip(`the level ${event.level} is suppressed`, 'suppress');
  }
  if (!policy.backgroundGate || !isBackgroundNoise(event)) return undefined;
  return skip('a background session notifies only for failures and for what needs a person', 'background');
}

function judgeTiming(event: StoredEvent, { policy, timeZone, now }: Circumstances): Ruling | undefined {
  if (event.snoozedUntil !== null && event.snoozedUntil > now) return hold('snoozed', 'snooze', event.snoozedUntil);
  const { quietHours } = policy;
  const excepted = quietHours?.exceptCritical && event.level === 'critical';
  const morning = quietHours && !excepted ? quietUntil(quietHours, timeZone, now) : undefined;
  return morning ? hold('quiet hours', 'quiet-hours', morning) : undefined;
}

/** It comes before the other rules, which are to be applied as they stand when the delay is over. */
function judgeDelay(event: StoredEvent, now: number): Ruling | undefined {
  const dueAt = firstDueAt(event);
  return event.content.delaySeconds && dueAt > now ? hold('its sender delayed it', 'delay', dueAt) : undefined;
}

function judgeWorth({ code, key, content }: StoredEvent, policy: PolicySettings): Ruling | undefined {
  if (content.quiet) return skip(key === null ? 'it is for the inbox alone' : 'it only updates an earlier send');
  if (!content.automatic || code !== 'session.finished') return undefined;
  // A turn whose start was never reported may have been long.
  const turnMs = Number(content.params?.turnMs ?? Number.POSITIVE_INFINITY);
  if (turnMs >= policy.minTurnSeconds * 1000) return undefined;
  return skip(`the turn took under ${policy.minTurnSeconds} s`, 'short-turn');
}

function judgePresence(event: StoredEvent, { policy, presences, now }: Circumstances): Ruling | undefined {
  const until = firstDueAt(event) + policy.presenceSeconds * 1000;
  const shows = ({ sessionId, eventId, until: goneAt }: PresenceRow): boolean =>
    goneAt > now && (eventId === null ? sessionId === null || sessionId === event.sessionId : eventId === event.id);
  return until > now && presences.some(shows) ? hold('the app is open and in use', 'presence', until) : undefined;
}

/** The last word on a session's state waits its turn, since a newer state would withdraw it. Other alerts are dropped. */
function judgeThrottle(event: StoredEvent, burst: number[], policy: PolicySettings, now: number): Ruling | undefined {
  const freeAt = (burst.at(-1) ?? 0) + policy.throttleSeconds * 1000;
  if (!event.content.automatic || isDecision(event) || policy.throttleSeconds === 0 || freeAt <= now) return undefined;
  const reason = `the same alert went out less than ${policy.throttleSeconds} s ago`;
  return isStateNotice(event) ? hold(reason, 'throttle', freeAt) : skip(reason, 'throttle');
}

function judgeFold({ event, row, burst }: Case, { policy: { foldAfter }, now }: Circumstances): Ruling | undefined {
  if (wasGathered(row) || foldAfter === 0 || event.content.automatic || !isFoldable(event)) return undefined;
  const summaryAt = (burst.at(-foldAfter) ?? 0) + foldWindowMs;
  if (summaryAt <= now) return undefined;
  return hold(`over ${foldAfter} sends in a minute, so it waits for a summary`, 'fold', summaryAt);
}

function judgeSpeech({ event, row }: Case, { policy, timeZone, now }: Circumstances): Ruling | undefined {
  const { say, automatic } = event.content;
  if (!say && (isDecision(event) || automatic)) return skip('only sends and `--say` are spoken');
  if (row.pushes > 0) return skip('it was spoken already');
  if (isPaused(policy, now)) return skip('notifications are paused', 'pause');
  if (policy.quietHours && quietUntil(policy.quietHours, timeZone, now)) return skip('quiet hours', 'quiet-hours');
  return now - firstDueAt(event) > speechLifeMs ? skip('it is too late to speak it') : undefined;
}

function judgeTaking(delivery: Case, given: Circumstances): Ruling | undefined {
  const { event, row, destination } = delivery;
  const { takes, name } = destination;
  if (destination.deadAt !== null) return { action: 'fail', reason: destination.problem ?? 'it cannot be reached' };
  if (takes === 'nothing') return skip(`${name} takes nothing`);
  if (takes === 'needs-you' && !needsPerson(event)) return skip(`${name} takes only what needs you`);
  if (takes === 'unanswered' && !isDecision(event)) return skip(`${name} takes only unanswered decisions`);
  // An explicit send may be marked seen by its own agent, so that counts only if the owner had time to look.
  const waited = row.heldBy === 'presence' || wasGathered(row);
  const seen = !isDecision(event) && event.seenAt !== null && event.clearedBy !== 'replacement';
  if (waited && seen) return skip('it was seen first');
  // Coming late, it would replace that later send on the phone.
  if (delivery.outdated) return skip('a later send replaced it');
  return destination.channel === 'speech' ? judgeSpeech(delivery, given) : undefined;
}

/** A decision that was pushed is pushed again when a snooze ends, and at each reminder. */
function judgeRepeat({ event, row, destination }: Case, { policy, now }: Circumstances): Ruling | undefined {
  const remindMs = policy.remindAfterSeconds * 1000;
  if (row.pushes === 0) {
    if (destination.takes !== 'unanswered') return undefined;
    const until = remindMs ? firstDueAt(event) + remindMs : undefined;
    return until && until <= now ? undefined : hold('it goes here only if it stays unanswered', 'reminder', until);
  }
  const sentAt = row.sentAt ?? 0;
  if (!isDecision(event)) return skip('a send is pushed once');
  if ((event.snoozedUntil ?? 0) > sentAt) return undefined;
  const reminded = destination.takes === 'unanswered' ? row.pushes : row.pushes - 1;
  if (remindMs === 0 || reminded >= policy.reminders) return hold('no reminder is left', 'reminder');
  return sentAt + remindMs > now ? hold('its reminder is not due', 'reminder', sentAt + remindMs) : undefined;
}

/** One of a phone's two routes buzzes it: the lead, unless that has failed or is failing. */
function judgeTwin({ row, twin }: Case, now: number): Ruling | undefined {
  if (!twin) return undefined;
  const { name, status, reason, leased, attempts, dueAt, sentAt } = twin.row;
  if (row.pushes > 0) {
    const pushedLast = sentAt === row.sentAt ? twin.leads : (sentAt ?? 0) > (row.sentAt ?? 0);
    return pushedLast && !twin.failing ? skip(`${name} reminds this phone by its other route`) : undefined;
  }
  if (status === 'accepted' || status === 'shown') return skip(`${name} reached this phone by its other route`);
  const underWay = leased && (dueAt ?? 0) > now;
  if (!underWay && !twin.leads) return undefined;
  if (status === 'skipped') return skip(reason ?? 'its other route was skipped');
  if (!underWay && (status === 'failed' || attempts > 0 || twin.failing)) return undefined;
  const until = underWay || dueAt === null ? now + twinRecheckMs : Math.max(dueAt, now + 1000);
  return hold(`the other route to this phone, ${name}, goes first`, 'other-route', until);
}

function judgeQuota({ event, destination }: Case, now: number): Ruling | undefined {
  if (destination.channel !== 'home-assistant') return undefined;
  const left = dailyPushes - sentToday(destination, now);
  if (left <= 0) return { action: 'fail', reason: `the phone has had its ${dailyPushes} pushes for today (UTC)` };
  if (left > reservedPushes || isDecision(event) || event.level === 'critical') return undefined;
  return { action: 'fail', reason: `the last ${reservedPushes} of today's pushes are kept for decisions` };
}

/** What holds for a push to any destination. */
export function judgeEvent(event: StoredEvent, given: Circumstances): Ruling {
  return (
    judgeRelevance(event, given.now) ??
    judgeWorth(event, given.policy) ??
    judgeDelay(event, given.now) ??
    judgeSuppression(event, given) ??
    judgeTiming(event, given) ??
    judgePresence(event, given) ??
    send
  );
}

/** For a toast or a desktop notice, which is shown to someone who is there, and so is worth it more often. */
export function judgeForScreen(event: StoredEvent, burst: number[], given: Circumstances): Ruling {
  if (isTest(event) || (event.content.quiet && event.key !== null)) return skip('it is for the inbox alone');
  // A screen shows what was held without asking again, so the rules are applied as they will stand after a delay.
  const whenDue = { ...given, now: Math.max(given.now, firstDueAt(event)) };
  return (
    judgeRelevance(event, given.now) ??
    judgeSuppression(event, whenDue) ??
    judgeTiming(event, whenDue) ??
    judgeDelay(event, given.now) ??
    judgeThrottle(event, burst, given.policy, event.createdAt) ??
    send
  );
}

export function judgeDelivery(delivery: Case, given: Circumstances): Ruling {
  const { event, row, burst } = delivery;
  const { policy, now } = given;
  if (isTest(event)) return judgeRelevance({ ...event, seenAt: null }, now) ?? send;
  const general = judgeEvent(event, given);
  if (general.action === 'skip' || (general.action === 'hold' && general.rule === 'delay')) return general;
  const particular = judgeTaking(delivery, given) ?? judgeRepeat(delivery, given);
  if (particular) return particular;
  // Presence is for the first push: a reminder or a retry is late already.
  const fresh = row.triedAt === null;
  if (general.action === 'hold' && (fresh || general.rule !== 'presence')) return general;
  const pacing = fresh ? (judgeThrottle(event, burst, policy, now) ?? judgeFold(delivery, given)) : undefined;
  return judgeTwin(delivery, now) ?? pacing ?? judgeQuota(delivery, now) ?? send;
}
