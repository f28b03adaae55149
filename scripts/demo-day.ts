// One person's day with ten agents, as the calls that those agents and that person would make.
import type { HubEvent, PublishRequest } from '../src/contract/event.ts';
import type { SessionRef, SessionReport } from '../src/contract/session.ts';

export interface Stage {
  /** Moves the hub's clock forward to this many minutes ago. */
  at(minutesAgo: number): void;
  agent<Reply>(path: string, body: object): Promise<Reply>;
  person(path: string, body: object): Promise<unknown>;
  /** Keeps an agent waiting for the answer, which it collects when it comes. Resolves when the event has closed. */
  keepWaiting(event: HubEvent): Promise<void>;
}

function session(id: string, project: string, title: string, host: string, agent = 'Claude Code'): SessionRef {
  return { id, project, title, host, agent };
}

const checkout = session('demo-checkout', 'storefront', 'Checkout redesign', 'laptop');
const images = session('demo-images', 'storefront', 'Image pipeline', 'build-01', 'Codex');
const flaky = session('demo-flaky', 'storefront', 'Flaky cart tests', 'build-01');
const invoices = session('demo-invoices', 'billing-api', 'Invoice migration', 'laptop');
const limits = session('demo-limits', 'billing-api', 'Rate limiter', 'laptop', 'Gemini CLI');
const cluster = session('demo-cluster', 'infra', 'Postgres 17 upgrade', 'homelab');
const backups = { ...session('demo-backups', 'infra', 'Nightly backups', 'homelab'), background: true };
const review = { ...session('demo-review', 'billing-api', 'Review of pull request 418', 'build-01'), background: true };
const audit = { ...session('demo-audit', 'storefront', 'Dependency audit', 'build-01'), background: true };
const guide = session('demo-guide', 'docs', 'Getting started guide', 'laptop');

const diff = `--- src/cart/totals.ts
+++ src/cart/totals.ts
@@
 export function total(cart: Cart) {
-  return sum(cart.lines) + tax(cart);
+  const net = sum(cart.lines) - cart.discount;
+  return net + tax(net, cart.region);
 }`;

const releaseForm: Partial<PublishRequest> = {
  title: 'Plan the upgrade window',
  message: 'The replica is on **17.2** and caught up. Switching over stops writes for about 40 seconds.',
  fields: [
    {
      type: 'radio',
      key: 'when',
      label: 'When',
      options: ['Tonight at 02:00', 'Saturday morning', 'Now'],
      required: true,
    },
    {
      type: 'multiselect',
      key: 'before',
      label: 'Before switching',
      options: ['Take a snapshot', 'Pause the job queue'],
    },
    { type: 'textarea', key: 'notes', label: 'Anything else?' },
  ],
};

export async function playDay({ at, agent, person, keepWaiting }: Stage): Promise<void> {
  const publish = (kind: PublishRequest['kind'], from: SessionRef, rest: Partial<PublishRequest>): Promise<HubEvent> =>
    agent('/api/events', { kind, session: from, title: from.agent, ...rest });
  const send = (
    from: SessionRef,
    title: string,
    message: string,
    rest: Partial<PublishRequest> = {},
  ): Promise<HubEvent> => publish('send', from, { title, message, ...rest });
  const ask = (
    from: SessionRef,
    message: string,
    options: string[],
    rest: Partial<PublishRequest> = {},
  ): Promise<HubEvent> => publish('ask', from, { message, options, timeoutSeconds: 3600, ...rest });
  const report = (
    { id, ...facts }: SessionRef,
    state: SessionReport['state'],
    spent?: string,
    rest: Partial<SessionReport> = {},
  ): Promise<unknown> =>
    agent(`/api/sessions/${id}`, {
      ...facts,
      at: Date.now(),
      state,
      cost: spent && `${facts.agent} · ${spent}`,
      ...rest,
    });

  async function settle({ id }: HubEvent, choice: number): Promise<void> {
    await person(`/api/events/${id}/answer`, { choice });
    await agent(`/api/events/${id}/collected`, {});
  }

  at(420);
  await send(backups, 'Backups verified', '14 databases, 212 GB. The test restore took 6 minutes.', { type: 'backup' });
  await report(backups, 'finished', '$0.21 · 11k tokens · 9m 2s');
  at(300);
  await report(checkout, 'running');
  await report(invoices, 'running');
  await report(guide, 'running');
  at(270);
  await send(checkout, 'Address step rebuilt', 'It now fits one screen on a phone, and autofill works in Safari.', {
    type: 'code',
  });
  at(240);
  await settle(await ask(checkout, 'Keep guest checkout as the default?', ['Keep it', 'Ask to sign in']), 0);
  at(200);
  await send(invoices, 'Dry run passed', '48,112 invoices converted. Every total matches to the cent.', {
    type: 'success',
  });
  at(180);
  await send(guide, 'Draft ready', 'Six pages, with every command run in a clean container.', { type: 'research' });
  await report(guide, 'finished', '$0.94 · 51k tokens · 22m 10s');
  await report(review, 'finished', '$0.38 · 24k tokens · 3m 41s');
  await person('/api/inbox/seen', { level: 'engaged' });

  at(95);
  await report(limits, 'running', '$0.62 · 40k tokens · 12m 5s');
  await keepWaiting(
    await ask(limits, 'Limit by API key or by account?', ['By key', 'By account'], {
      timeoutSeconds: 1,
    }),
  );
  at(58);
  await report(cluster, 'running', '$2.05 · 96k tokens · 41m 12s');
  await send(cluster, 'Replica rebuilt', 'Replication lag is under a second.', { type: 'service' });
  at(41);
  await report(audit, 'failed', '$0.12 · 8k tokens · 1m 3s', {
    notice: { params: { reason: 'the registry answered 503' } },
  });
  at(33);
  await send(images, 'Thumbnails are 61% smaller', 'AVIF with a WebP fallback, for all 9,400 product photos.', {
    type: 'media',
  });
  await report(images, 'finished', '$1.12 · 64k tokens · 18m 44s');
  at(22);
  await send(checkout, 'Preview deployed', 'The new checkout is on the preview site.', {
    type: 'deploy',
    url: 'https://preview.example.com/checkout',
  });
  at(14);
  await report(invoices, 'running', '$3.48 · 182k tokens · 1h 12m');
  keepWaiting(
    await ask(invoices, 'The dry run matched. Run the invoice migration on production?', ['Run it', 'Not yet'], {
      other: true,
    }),
  );
  at(9);
  await report(checkout, 'running', '$4.10 · 231k tokens · 2h 3m');
  keepWaiting(
    await ask(checkout, 'Allow Edit?', ['Allow', 'Deny', 'Always'], {
      purpose: 'permission',
      reasonFor: 1,
      timeoutSeconds: 1800,
      detail: { format: 'diff', text: diff },
      shared: 'Tax was charged on the price **before** the discount. I will fix that in `totals.ts`.',
    }),
  );
  at(6);
  keepWaiting(await publish('form', cluster, releaseForm));
  at(2);
  await report(flaky, 'running', '$0.77 · 43k tokens · 9m 30s');
  await send(flaky, 'Found the race', 'Two tests share one cart fixture. 200 runs in a row now pass.', { type: 'git' });
  at(0);
}
