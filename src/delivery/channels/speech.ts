// A speaker in Home Assistant, through the same webhook as its phones.
import type { HubEvent } from '../../contract/event.ts';
import { outgoingOf, shorten } from '../compose.ts';
import type { Channel } from './channel.ts';
import { callbackOf, handOver, homeAssistant } from './home-assistant.ts';

const spokenChars = 300;

function firstSentence(message: string, language: string | undefined): string {
  const [first] = new Intl.Segmenter(language, { granularity: 'sentence' }).segment(message.trim().slice(0, 1000));
  return shorten(first?.segment.trim() ?? '', spokenChars);
}

/** Some engines read angle brackets as SSML. */
function spokenText({ say, title, message }: HubEvent, language: string | undefined): string {
  const text = say ?? `${title}${/[.!?:]$/.test(title) ? '' : '.'} ${firstSentence(message, language)}`;
  return text.replace(/[\s\p{Cc}<>]+/gu, ' ').trim();
}

export const speech: Channel = {
  atOnce: 1,
  send(outbound, parcel) {
    const { speaker, language } = parcel.destination.config;
    const message = spokenText(outgoingOf(outbound.core, parcel, Date.now()).event, language);
    return handOver(
      outbound,
      JSON.stringify({ speak: { speaker, language, message, callback: callbackOf(outbound, parcel) } }),
    );
  },
  fixes: homeAssistant.fixes,
};
