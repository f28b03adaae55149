// Slack's incoming webhook. An agent's words go only into `plain_text`, where they cannot mention, link or format.
import { choicesLine, escapeMarkup, type Outgoing, outgoingOf, renderWithin, shorten, type Words } from '../compose.ts';
import { type Channel, jsonHeaders, outcomeOf } from './channel.ts';

/** Slack's limits on the text of a header and of a section. */
const headerChars = 150;
const sectionChars = 3000;
const maxBytes = 12_000;

const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });

function messageOf({ phrases }: Outgoing, { title, asker, message, more, cost, labels, url }: Words): object {
  const lines = [shorten(message, sectionChars), more, choicesLine(labels)].filter(Boolean);
  const link = `<${escapeMarkup(url.replaceAll('|', '%7C'))}|${phrases.open}>`;
  const footer = [...[asker, cost].filter(Boolean).map(plain), { type: 'mrkdwn', text: link, verbatim: true }];
  return {
    // What a phone's notification shows.
    text: escapeMarkup([title, asker, shorten(message, 300)].filter(Boolean).join('\n')),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'header', text: plain(shorten(title, headerChars)) },
      ...lines.map((line) => ({ type: 'section', text: plain(line) })),
      { type: 'context', elements: footer },
    ],
  };
}

export const slack: Channel = {
  atOnce: 1,
  async send({ core, poster }, parcel) {
    const outgoing = outgoingOf(core, parcel, Date.now());
    const body = renderWithin(maxBytes, outgoing, (words) => messageOf(outgoing, words));
    const posted = await poster.post(parcel.destination.config.url ?? '', jsonHeaders, body);
    return outcomeOf(posted, { service: 'Slack', gone: [404, 410], explain: ({ text }) => /^\w+$/.exec(text)?.[0] });
  },
  fixes: {
    failing: 'The hub keeps trying. If this lasts, check that its machine can reach the internet.',
    misconfigured: 'Check in Slack that the app may still post to its channel.',
    dead: 'The webhook or its channel is gone. Make a new incoming webhook in Slack, and give its URL in Settings.',
  },
};
