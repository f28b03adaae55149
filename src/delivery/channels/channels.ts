import type { ChannelName } from '../../contract/event.ts';
import type { Channel } from './channel.ts';
import { homeAssistant } from './home-assistant.ts';
import { slack } from './slack.ts';
import { speech } from './speech.ts';
import { webPush } from './web-push.ts';
import { webhook } from './webhook.ts';

export const channels: Record<ChannelName, Channel> = {
  webpush: webPush,
  'home-assistant': homeAssistant,
  speech,
  webhook,
  slack,
};
