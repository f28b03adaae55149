import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { answer } from '../../actions/close-event.ts';
import { confirmDelivery } from '../../actions/confirm-delivery.ts';
import { homeAssistantUrl, setHomeAssistantUrl } from '../../actions/home-assistant.ts';
import { callbackPrefix, readReceiptToken } from '../../actions/receipt-token.ts';
import { mintSecret } from '../../actions/secrets.ts';
import type { HomeAssistantSetup } from '../../contract/destinations.ts';
import { ApiError } from '../../contract/errors.ts';
import { defaults, limits } from '../../contract/limits.ts';
import { homeAssistantPatchSchema } from '../../contract/schemas/destinations.ts';
import { bytes, chars } from '../../contract/schemas/text.ts';
import type { Hub } from '../../hub.ts';
import { packageFile } from '../../store/package-file.ts';
import { identifyToken, revoked } from '../authenticate.ts';
import { defineRoute, type Route } from '../route.ts';
import { answerOfButton } from './answer.ts';

const pasted = [
  { file: 'rest-command.yaml', path: 'configuration.yaml', purpose: 'Lets Home Assistant send your taps to the hub' },
  { file: 'phones.yaml', path: 'blueprints/automation/notify/phones.yaml', purpose: 'The blueprint' },
  {
    file: 'speech.yaml',
    path: 'blueprints/automation/notify/speech.yaml',
    purpose: 'A second blueprint, only for speech',
  },
];

async function describeSetup({ store, config }: Hub, baseUrl: string): Promise<HomeAssistantSetup> {
  const url = homeAssistantUrl(store, config);
  const files = pasted.map(async ({ file, ...place }) => {
    const text = await readFile(packageFile(`integrations/home-assistant/${file}`), 'utf8');
    return { ...place, text: text.replace(defaults.hubUrl, () => baseUrl) };
  });
  return {
    address: url && new URL(url).origin,
    fromEnvironment: config.haWebhookUrl !== undefined,
    suggestedWebhookId: mintSecret('notify-'),
    files: await Promise.all(files),
  };
}

export const homeAssistantRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/home-assistant',
    summary: 'Read what to paste into Home Assistant',
    who: ['device', 'admin'],
    handle: ({ hub, baseUrl }) => describeSetup(hub, baseUrl),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/api/home-assistant',
    summary: "Set the URL of Home Assistant's webhook",
    who: ['device', 'admin'],
    body: homeAssistantPatchSchema,
    async handle({ hub, caller, body, baseUrl, now }) {
      await setHomeAssistantUrl(hub.store, hub.config, caller, body.webhookUrl, now);
      return describeSetup(hub, baseUrl);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/api/home-assistant/callback',
    summary: 'Take a tap or a receipt from Home Assistant; `action` holds its token',
    who: 'anyone',
    body: z.object({ action: chars(300), reply_text: bytes(limits.messageBytes).nullish() }),
    async handle({ hub, body: { action, reply_text: text }, now }) {
      const receipt = readReceiptToken(hub.signingKey, action);
      if (receipt) {
        const shownId = receipt.step === 'shown' ? receipt.eventId : undefined;
        await confirmDelivery(hub.store, { id: receipt.destinationId }, shownId, now);
        return {};
      }
      const caller = await identifyToken(hub, action.slice(callbackPrefix.length));
      if (!caller.button) throw revoked();
      const { eventId } = caller.button;
      const request = answerOfButton(caller.button, eventId, { text: text ?? undefined });
      // Home Assistant logs replies, so this one says nothing of the event.
      const { refusal } = await answer(hub, caller, eventId, request, now);
      if (refusal) throw new ApiError('closed', `that tap came too late: ${refusal}`);
      return {};
    },
  }),
];
