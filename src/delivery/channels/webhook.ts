// A signed webhook, as standardwebhooks.com describes.
import { createHmac } from 'node:crypto';
import { outgoingOf } from '../compose.ts';
import { type Channel, jsonHeaders, outcomeOf } from './channel.ts';

function signature(secret: string, content: string): string {
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  return `v1,${createHmac('sha256', key).update(content).digest('base64')}`;
}

export const webhook: Channel = {
  atOnce: 8,
  async send({ core, poster }, parcel) {
    const { row, destination } = parcel;
    const { url = '', secret = '' } = destination.config;
    const now = Date.now();
    const { receipt: _receipt, assets: _assets, ...event } = outgoingOf(core, parcel, now).event;
    const body = JSON.stringify({
      type: row.pushes ? 'event.reminder' : 'event.created',
      timestamp: event.createdAt,
      data: { ...event, folded: row.folded || undefined },
    });
    // The same for a retry, so that the receiver can drop a repeat, and new for a reminder.
    const id = row.pushes ? `${event.id}_${row.pushes}` : event.id;
    const seconds = Math.floor(now / 1000);
    const headers = {
      ...jsonHeaders,
      'webhook-id': id,
      'webhook-timestamp': seconds,
      'webhook-signature': signature(secret, `${id}.${seconds}.${body}`),
    };
    return outcomeOf(await poster.post(url, headers, body), { service: 'the webhook', gone: [410] });
  },
  fixes: {
    failing: "Check that the receiver runs, and that the hub's machine can reach it.",
    misconfigured: 'Check the URL (redirects are not followed), and that the receiver has the signing secret.',
    dead: 'The receiver answered 410 Gone. Give it a new URL in Settings, or send it a test to start again.',
  },
};
