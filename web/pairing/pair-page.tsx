import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, hubUrl } from '../data/api.ts';
import { online, paired } from '../data/connection.ts';
import { Button } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Field } from '../ui/fields.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { route } from '../ui/route.ts';
import { useSubmit } from '../ui/use-submit.ts';
import { InstallSteps } from './install-steps.tsx';
import { guessDeviceName, isIosTab } from './platform.ts';
import './pairing.css';

function codeInLink(link: string): string | undefined {
  return /#pair=([\w-]+)/.exec(link)?.[1];
}

async function pair(code: string, name: string): Promise<void> {
  await api('POST', '/api/pair', {
    code,
    name,
    baseUrl: hubUrl('./'),
    language: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  }).catch((error) => {
    if (error.code !== 'unauthorized') throw error;
    throw new Error('That code is wrong, already used, or over 10 minutes old. Check it, or get a new one.');
  });
  await api('GET', '/api/me').catch((error) => {
    if (error.code !== 'unauthorized') return;
    throw new Error('This browser did not keep the cookie. Allow cookies for this site, then pair with a new code.');
  });
  history.replaceState(null, '', location.pathname + location.search);
  online.value = true;
  paired.value = true;
}

function PairForm({ linked }: { linked: string }): VNode {
  const [code, setCode] = useState(linked);
  const [name, setName] = useState(guessDeviceName);
  const { busy, problem, submit } = useSubmit(() => pair(code, name.trim() || guessDeviceName()));

  return (
    <form class="card stack" onSubmit={submit}>
      <Field label="Pairing code">
        <input
          class="input pairing-code"
          required
          placeholder="ABCD-EFGH"
          autocomplete="one-time-code"
          autocapitalize="characters"
          spellcheck={false}
          value={code}
          onInput={({ currentTarget: { value } }) => setCode(codeInLink(value) ?? value)}
        />
      </Field>
      <Field label="Name of this device">
        <input class="input" value={name} onInput={(event) => setName(event.currentTarget.value)} />
      </Field>
      {problem && <Notice tone="danger">{problem}</Notice>}
      <Button type="submit" variant="primary" busy={busy}>
        Pair
      </Button>
    </form>
  );
}

function CodeSource(): VNode {
  return (
    <p class="muted small">
      For a code, run <code>notify pair</code> on the hub's machine, or open Settings → Devices on a device that is
      already paired.
    </p>
  );
}

function InstallFirst({ code, onSkip }: { code: string; onSkip: () => void }): VNode {
  return (
    <>
      <div class="card stack">
        <InstallSteps>
          Open notify from the Home Screen, and enter {code ? 'this' : 'a pairing'} code there.
        </InstallSteps>
        {code ? <CopyBlock large text={code} what="the code" /> : <CodeSource />}
      </div>
      <Button variant="quiet" onClick={onSkip}>
        Pair this tab instead, without notifications
      </Button>
    </>
  );
}

export function PairPage(): VNode {
  const [linked, setLinked] = useState(() => codeInLink(location.hash) ?? '');
  const deepLink = route.value.page !== 'home';
  // A link from another app opens in the browser even once the app is installed, so that tab needs pairing too.
  const [installFirst, setInstallFirst] = useState(isIosTab && !deepLink);

  useEffect(() => {
    const follow = (): void => setLinked(codeInLink(location.hash) ?? '');
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  return (
    <Page title="Pair">
      <div class="pairing stack">
        <img src={hubUrl('icon.svg')} alt="" width={64} height={64} />
        <h2>{installFirst ? 'Add notify to your Home Screen' : 'Pair this device'}</h2>
        <p class="muted">
          {installFirst
            ? 'An iPhone or iPad gets notifications only in an installed app.'
            : `Once paired, it can read and answer what your agents ask.${deepLink ? ' Your link opens next.' : ''}`}
        </p>
        {installFirst ? (
          <InstallFirst code={linked} onSkip={() => setInstallFirst(false)} />
        ) : (
          <>
            <PairForm key={linked} linked={linked} />
            {!linked && <CodeSource />}
          </>
        )}
      </div>
    </Page>
  );
}
