import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { renderSVG } from 'uqr';
import type { PairingCode } from '../../src/contract/access.ts';
import { api } from '../data/api.ts';
import { now } from '../data/clock.ts';
import { Button } from '../ui/button.tsx';
import { CopyBlock } from '../ui/copy.tsx';
import { Notice } from '../ui/notice.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { Countdown } from '../ui/time.tsx';
import { AddButton } from './rows.tsx';

function Code({ pairing: { code, url, expiresAt } }: { pairing: PairingCode }): VNode {
  const secure = url.startsWith('https:');
  return (
    <>
      {secure ? (
        <>
          <p>Scan this on the other device, or type the code into its app.</p>
          <img
            class="pairing-qr"
            alt="QR code of the pairing link"
            src={`data:image/svg+xml,${encodeURIComponent(renderSVG(url, { border: 3 }))}`}
          />
        </>
      ) : (
        <Notice>
          A phone gets pushes only from an https address. Put the hub behind <code>tailscale serve</code> or Caddy, and
          start it with <code>--public-url</code>.
        </Notice>
      )}
      <CopyBlock large text={code} what="the code" />
      <CopyBlock text={url} what="the link" />
      <p class="row muted small">
        <span class="grow">It works once.</span>
        <Countdown until={expiresAt} />
      </p>
    </>
  );
}

function CodeSheet(props: { pairing: PairingCode; onRenew: () => Promise<void>; onClose: () => void }): VNode {
  return (
    <Sheet title="Pair another device" onClose={props.onClose}>
      {Date.parse(props.pairing.expiresAt) > now.value ? (
        <Code pairing={props.pairing} />
      ) : (
        <>
          <p>That code has expired.</p>
          <Button needsHub variant="primary" onClick={props.onRenew}>
            Make a new code
          </Button>
        </>
      )}
    </Sheet>
  );
}

/** Shows a code until it is closed, or until a device has paired after `newestPairedAt`. */
export function PairAnother({ newestPairedAt }: { newestPairedAt: number }): VNode {
  const [shown, setShown] = useState<{ pairing: PairingCode; after: number }>();
  async function mint(): Promise<void> {
    setShown({ pairing: await api<PairingCode>('POST', '/api/pairing-codes', {}), after: newestPairedAt });
  }
  return (
    <>
      <AddButton label="Pair another device" onClick={mint} />
      {shown && newestPairedAt <= shown.after && (
        <CodeSheet pairing={shown.pairing} onRenew={mint} onClose={() => setShown(undefined)} />
      )}
    </>
  );
}
