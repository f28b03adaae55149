import type { HubEvent } from '../../src/contract/event.ts';
import { type Client, connect } from '../client.ts';
import { defineCommand, expectArgs } from '../command.ts';
import type { RouteChoice } from '../desktop/choose-route.ts';
import { isWorthShowing, noticesFor } from '../desktop/feed-notices.ts';
import { followFeed } from '../desktop/follow-feed.ts';
import { notifyOption, parseRouteChoice, showNotice } from '../desktop/show-notice.ts';
import { note, printJson } from '../output.ts';
import { describeOutage } from '../unreachable.ts';

function onOutage(error: Error): void {
  note(`Still watching, but ${describeOutage(error)}`);
}

/** A pending decision is skipped only until the policy changes, and the feed then brings it again. */
function dueMs({ verdict }: HubEvent): number {
  if (verdict?.action === 'skip') return Number.POSITIVE_INFINITY;
  return verdict?.action === 'hold' ? Date.parse(verdict.until) : 0;
}

async function showNotices(client: Client, choice: RouteChoice): Promise<void> {
  const unshown = new Map<string, HubEvent>();
  const wakeAtMs = (): number =>
    [...unshown.values()].reduce((soonest, event) => Math.min(soonest, dueMs(event)), Number.POSITIVE_INFINITY);

  for await (const { arrived, changed, isBacklog } of followFeed(client, { onOutage, wakeAtMs })) {
    const nowMs = Date.now();
    for (const event of [...arrived, ...changed.filter(({ id }) => unshown.has(id))]) {
      if (event.state === 'pending' || isWorthShowing(event, nowMs)) unshown.set(event.id, event);
      else unshown.delete(event.id);
    }
    const due = [...unshown.values()].filter((event) => dueMs(event) <= nowMs);
    for (const { id } of due) unshown.delete(id);
    for (const notice of noticesFor(
      due.filter((event) => isWorthShowing(event, nowMs)),
      isBacklog,
    )) {
      await showNotice(notice, choice).catch((error: Error) => note(`notify watch: ${error.message}`));
    }
  }
}

async function streamJson(client: Client): Promise<void> {
  for await (const { arrived } of followFeed(client, { onOutage })) {
    for (const event of arrived) await printJson(event);
  }
}

export const command = defineCommand({
  usage: ['watch [--notify=terminal|system]', 'watch --json'],
  about: `Turn the hub's feed into desktop notices.
It follows the same policy as pushes. Away from the hub's machine it needs a token made with --read.`,
  options: {
    notify: { ...notifyOption, help: 'Show them through the terminal or the system (default: whichever suits)' },
    json: { type: 'boolean', help: 'Print each event as a line of JSON, and show nothing' },
  },
  endless: true,
  async run(flags, args) {
    expectArgs(args);
    const choice = parseRouteChoice(flags.notify) ?? 'auto';
    const client = connect('reader');
    note(`Watching ${client.connection.url}`);
    await (flags.json ? streamJson(client) : showNotices(client, choice));
  },
});
