import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentToken } from '../../src/contract/access.ts';
import { api, hubUrl } from '../data/api.ts';
import { useRemote } from '../data/use-remote.ts';
import { Button } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Field } from '../ui/fields.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { Ago } from '../ui/time.tsx';
import { FormSheet } from './form-sheet.tsx';
import { Pending } from './pending.tsx';
import { AddButton, Item, RemoveButton } from './rows.tsx';

type NewToken = AgentToken & { token: string };

function Secret({ made, onClose }: { made: NewToken; onClose: () => void }): VNode {
  return (
    <Sheet title={`Token for ${made.name}`} onClose={onClose}>
      <p>Copy it now: the hub keeps only a hash, and cannot show it again.</p>
      <CopyBlock text={made.token} what="the token" />
      <p>On the agent's machine, run this and paste the token:</p>
      <CopyBlock text={`notify login ${hubUrl('./').slice(0, -1)}`} what="the command" />
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    </Sheet>
  );
}

export function Tokens(): VNode {
  const tokens = useRemote<{ items: AgentToken[] }>('/api/tokens');
  const [adding, setAdding] = useState(false);
  const [made, setMade] = useState<NewToken>();
  if (!tokens.value) return <Pending remote={tokens} />;

  async function create({ name, read }: Record<string, string>): Promise<void> {
    setMade(await api<NewToken>('POST', '/api/tokens', { name, read: Boolean(read) }));
    tokens.reload();
  }

  return (
    <div class="stack">
      <p class="setting-note">
        With a token, an agent or a script can send and ask. It can never answer. The hub makes local and local-watch
        for its own machine, and replaces a revoked one when it next starts.
      </p>
      {tokens.value.items.length > 0 && (
        <ul class="list card">
          {tokens.value.items.map(({ id, name, read, lastUsedAt }) => (
            <Item
              key={id}
              name={name}
              tags={[read && { tone: 'info', word: 'Reads all' }]}
              about={
                lastUsedAt ? (
                  <>
                    Used <Ago at={lastUsedAt} />
                  </>
                ) : (
                  'Never used'
                )
              }
              actions={
                <RemoveButton verb="Revoke" name={name} path={`/api/tokens/${id}`} onDone={tokens.reload}>
                  Whatever uses this token is refused from now on, also while it waits for an answer.
                </RemoveButton>
              }
            />
          ))}
        </ul>
      )}
      <AddButton label="New token" onClick={() => setAdding(true)} />
      {adding && !made && (
        <FormSheet title="New token" action="Create" onSubmit={create} onClose={() => setAdding(false)}>
          <Field label="Name" hint="The machine or tool that will hold it">
            <input class="input" name="name" required autocapitalize="none" autocomplete="off" />
          </Field>
          <label class="switch-row">
            <span class="grow">
              May read all events
              <div class="muted small">Needed for notify watch</div>
            </span>
            <input class="switch" type="checkbox" name="read" />
          </label>
        </FormSheet>
      )}
      {made && (
        <Secret
          made={made}
          onClose={() => {
            setAdding(false);
            setMade(undefined);
          }}
        />
      )}
    </div>
  );
}
