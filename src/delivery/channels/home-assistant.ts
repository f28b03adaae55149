// A phone with Home Assistant's companion app. The blueprint hands `notify` to the phone's action as it stands.
import { type Button, mintButtonToken } from '../../actions/button-token.ts';
import { homeAssistantUrl } from '../../actions/home-assistant.ts';
import { callbackPrefix, mintReceiptToken } from '../../actions/receipt-token.ts';
import { type HubEvent, isOpen } from '../../contract/event.ts';
import { eventTypes, type Importance } from '../../contract/event-types.ts';
import {
  bodyOf,
  choicesLine,
  escapeMarkup,
  mayHaveButton,
  type Outgoing,
  outgoingOf,
  renderWithin,
  type Words,
} from '../compose.ts';
import { isTest } from '../policy.ts';
import { type Channel, jsonHeaders, type Outbound, type Outcome, outcomeOf, type Parcel } from './channel.ts';

/** The relay allows 4,096 bytes, and for iOS it repeats the title and the text. */
const maxBytes = { android: 3000, ios: 2000 };
const maxButtons = 3;
const accent = '#ea580c';

const interruptionLevels: Record<Importance, string> = {
  min: 'passive',
  low: 'passive',
  default: 'active',
  high: 'time-sensitive',
  max: 'time-sensitive',
};

/** The app runs a message that is one of its commands, and templates trim spaces, so the guard must be visible. */
function asText(message: string): string {
  return /^([\w-]*$|command_|kiosk_|request_location|update_)/i.test(message.trim()) ? `· ${message.trim()}` : message;
}

/** Android reads text as HTML, and a backslash before an n as a line break. */
function escapeForAndroid(text: string): string {
  return escapeMarkup(text).replaceAll('\\', '&#92;');
}

function importanceOf({ importance, kind, level }: HubEvent): Importance {
  return importance ?? (kind !== 'send' || level === 'critical' ? 'high' : 'default');
}

/** Android fixes a channel's importance and vibration at its first use, so each combination has a name of its own. */
function channelOf(event: HubEvent): string {
  const { channel, type, kind, vibration } = event;
  const name = channel ?? (type ? eventTypes[type].channel : kind === 'send' ? 'Agents' : 'Decisions');
  const usual: Importance = name === 'Decisions' || name === eventTypes.error.channel ? 'high' : 'default';
  const importance = importanceOf(event);
  const traits = [importance !== usual && importance, vibration?.replaceAll(' ', '')].filter(Boolean);
  return traits.length ? `${name} (${traits.join('; ')})` : name;
}

/** Android reports the tag of what it showed, so there the tag is the receipt's token. */
function tagOf({ core }: Outbound, { event, destination }: Parcel, { tag }: Outgoing): string {
  if (destination.config.platform === 'ios' || event.key !== null) return tag;
  return mintReceiptToken(core.signingKey, { step: 'shown', eventId: event.id, destinationId: destination.id });
}

/** Every value is a string, as the Android relay needs. Whatever gets no button is reached through "Open". */
function actionsOf({ core }: Outbound, parcel: Parcel, { event, phrases }: Outgoing, words: Words): object[] {
  const ids = { eventId: event.id, destinationId: parcel.destination.id };
  if (isTest(parcel.event)) {
    return [{ action: mintReceiptToken(core.signingKey, { step: 'shown', ...ids }), title: phrases.works }];
  }
  if (!isOpen(event)) return [];
  const action = (choice: Button['choice']): string =>
    callbackPrefix + mintButtonToken(core.signingKey, { eventId: event.id, holderId: ids.destinationId, choice });
  const buttons = words.labels.flatMap((title, choice) =>
    mayHaveButton(event, choice, false) ? [{ action: action(choice), title }] : [],
  );
  const reply = { action: action('text'), title: phrases.reply, behavior: 'textInput' };
  const open = { action: 'URI', title: phrases.open, uri: words.url };
  const incomplete = buttons.length < words.labels.length || event.kind === 'form';
  return [...buttons, ...(event.other ? [reply] : []), ...(incomplete ? [open] : [])].slice(0, maxButtons);
}

function notificationOf(outbound: Outbound, parcel: Parcel, outgoing: Outgoing, words: Words): object {
  const { event } = outgoing;
  const look = event.type && eventTypes[event.type];
  const actions = actionsOf(outbound, parcel, outgoing, words);
  const data = {
    tag: tagOf(outbound, parcel, outgoing),
    image: words.image || undefined,
    actions: actions.length ? actions : undefined,
    color: look?.color ?? accent,
    notification_icon: look?.mdi ?? (event.kind === 'send' ? 'mdi:robot' : 'mdi:chat-question'),
  };
  if (parcel.destination.config.platform === 'ios') {
    // There the buttons show only once the notification is expanded.
    const message = asText([bodyOf(words), choicesLine(words.labels)].filter(Boolean).join('\n'));
    const push = { 'interruption-level': interruptionLevels[importanceOf(event)] };
    return { title: words.title, message, data: { ...data, url: words.url, push } };
  }
  const prompt = event.needsYou || event.final || isOpen(event) || isTest(parcel.event);
  return {
    title: escapeForAndroid(words.title),
    message: escapeForAndroid(asText(bodyOf(words))),
    data: {
      ...data,
      clickAction: words.url,
      channel: channelOf(event),
      importance: importanceOf(event),
      vibrationPattern: event.vibration,
      confirmation: event.key === undefined || undefined,
      ...(prompt && { priority: 'high', ttl: 0 }),
    },
  };
}

/** What asks the blueprint to call back once it has run: a test alone does. */
export function callbackOf({ core }: Outbound, { event, destination }: Parcel): string | undefined {
  if (!isTest(event)) return undefined;
  return mintReceiptToken(core.signingKey, { step: 'ran', eventId: event.id, destinationId: destination.id });
}

/** Home Assistant answers 200 to an unknown webhook too, so this is never more than a hand-over. */
export async function handOver({ core, poster }: Outbound, body: string): Promise<Outcome> {
  const url = homeAssistantUrl(core.store, core.config);
  if (!url) return { result: 'retry', misconfigured: true, reason: "Home Assistant's webhook URL is not set" };
  const outcome = outcomeOf(await poster.post(url, jsonHeaders, body), { service: 'Home Assistant' });
  return outcome.result === 'accepted' ? { ...outcome, reason: 'handed over to Home Assistant' } : outcome;
}

const checkUrl = "Check the webhook's URL in Settings, and that the automation allows POST.";

export const homeAssistant: Channel = {
  atOnce: 1,
  send(outbound, parcel) {
    const { platform = 'android', notifyAction: phone } = parcel.destination.config;
    const outgoing = outgoingOf(outbound.core, parcel, Date.now());
    const body = renderWithin(maxBytes[platform], outgoing, (words) => ({
      phone,
      notify: notificationOf(outbound, parcel, outgoing, words),
      callback: callbackOf(outbound, parcel),
    }));
    return handOver(outbound, body);
  },
  withdraw(outbound, parcel) {
    const tag = tagOf(outbound, parcel, outgoingOf(outbound.core, parcel, Date.now()));
    const notify = { message: 'clear_notification', data: { tag } };
    return handOver(outbound, JSON.stringify({ phone: parcel.destination.config.notifyAction, notify }));
  },
  fixes: {
    failing: "Check that Home Assistant runs, and that the hub's machine can reach it.",
    misconfigured: checkUrl,
    dead: checkUrl,
  },
};
