import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HomeAssistantSetup } from '../../src/contract/destinations.ts';
import { api } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Field } from '../ui/fields.tsx';
import { FormSheet } from './form-sheet.tsx';

interface Props {
  setup: HomeAssistantSetup;
  onChange: () => Promise<unknown>;
}

function Steps({ setup, onChange }: Props): VNode {
  // The hub suggests another id at each read, and the person leaves this page to paste the first.
  const [webhookId] = useState(setup.suggestedWebhookId);
  const [asking, setAsking] = useState<'address' | 'disconnect'>();
  const save = (webhookUrl: string | null): Promise<unknown> =>
    api('PATCH', '/api/home-assistant', { webhookUrl }).then(onChange);
  const close = (): void => setAsking(undefined);
  return (
    <>
      <ol class="setup-steps">
        {setup.files.map(({ path, purpose, text }) => (
          <li key={path}>
            Paste this into <code>{path}</code>
            <div class="muted small">{purpose}</div>
            <CopyBlock text={text} what={path} />
          </li>
        ))}
        <li>
          Restart Home Assistant, and create an automation from each blueprint.
          {setup.address
            ? " The first one's webhook id is the end of the URL that the hub was given."
            : ' Give the first one this webhook id:'}
          {!setup.address && <CopyBlock text={webhookId} what="the webhook id" />}
        </li>
        <li>
          {setup.fromEnvironment ? (
            <>
              The webhook's URL comes from <code>NOTIFY_HA_WEBHOOK_URL</code>, and is changed there.
            </>
          ) : (
            <div class="row wrap">
              <Button needsHub variant={setup.address ? undefined : 'primary'} onClick={() => setAsking('address')}>
                {setup.address ? 'Change the URL' : "Enter the webhook's URL"}
              </Button>
              {setup.address && (
                <Button needsHub variant="danger" onClick={() => setAsking('disconnect')}>
                  Disconnect
                </Button>
              )}
            </div>
          )}
        </li>
        <li>Add a phone and send it a test, which passes only when Home Assistant calls the hub back.</li>
      </ol>
      {asking === 'address' && (
        <FormSheet
          title="Home Assistant's webhook"
          action="Save"
          onSubmit={({ url = '' }) => save(url)}
          onClose={close}
        >
          <Field label="Webhook URL" hint="As the hub reaches it. It ends with the automation's webhook id.">
            <input
              class="input"
              type="url"
              name="url"
              required
              defaultValue={`${setup.address ?? 'http://homeassistant.local:8123'}/api/webhook/${setup.address ? '' : webhookId}`}
            />
          </Field>
        </FormSheet>
      )}
      {asking === 'disconnect' && (
        <FormSheet
          danger
          title="Disconnect Home Assistant?"
          action="Disconnect"
          onSubmit={() => save(null)}
          onClose={close}
        >
          <p>Its phones and speakers get nothing until a URL is entered again.</p>
        </FormSheet>
      )}
    </>
  );
}

export function HomeAssistant({ setup, onChange }: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <div class="card stack">
      <div class="row">
        <p class="grow">
          {setup.address ? (
            <>
              Sends to <strong>{setup.address}</strong>
            </>
          ) : (
            'Push through its companion app, and speak on its speakers.'
          )}
        </p>
        <Button small aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Hide steps' : setup.address ? 'Show steps' : 'Set up'}
        </Button>
      </div>
      {open && <Steps setup={setup} onChange={onChange} />}
    </div>
  );
}
