import { renderUnicodeCompact } from 'uqr';
import type { PairingCode } from '../src/contract/access.ts';
import type { Client } from './client.ts';
import { isLoopbackUrl } from './connection.ts';

/** Under `npm start` or `npx`, the person's shell has no `notify`. */
export function programName(): string {
  return process.env.npm_lifecycle_event ? `node ${JSON.stringify(process.argv[1])}` : 'notify';
}

export function mintPairingCode(admin: Client): Promise<PairingCode> {
  return admin.post('/api/pairing-codes');
}

/** Some scanners cannot read an inverted code, so a terminal gets fixed colours whatever its theme. */
function qrCode(url: string, inColour: boolean): string {
  const lines = renderUnicodeCompact(url, { border: 2 }).split('\n');
  return lines.map((line) => (inColour ? `  \x1b[97;40m${line}\x1b[0m` : `  ${line}`)).join('\n');
}

function httpsSteps(hubUrl: string): string {
  const port = new URL(hubUrl).port || '80';
  return `A phone needs an https address before it can get pushes. Give the hub one with either of these (on Linux, with sudo):

  tailscale serve --bg ${port}
  caddy reverse-proxy --from notify.example.com --to 127.0.0.1:${port}

Then restart the hub with \`${programName()} serve --public-url https://THAT-ADDRESS\`, and pairing shows a QR code.`;
}

/** Writes to stdout itself, since `print` would take the QR code's colours for an attack. */
export function showPairing({ code, url }: PairingCode, hubUrl: string): void {
  const link = new URL(url);
  const validity = `The code is ${code}. It works once, within 10 minutes; \`${programName()} pair\` makes another.`;
  const parts =
    link.protocol === 'https:'
      ? [
          'To pair a phone, scan this or open the link on it:',
          qrCode(link.href, process.stdout.isTTY),
          `  ${link}`,
          validity,
          'On an iPhone, add the page to the Home Screen first, and enter the code in the installed app.',
        ]
      : [
          `To pair a browser${isLoopbackUrl(url) ? ' on this machine' : ''}, open:`,
          `  ${link}`,
          validity,
          httpsSteps(hubUrl),
        ];
  process.stdout.write(`${parts.join('\n\n')}\n`);
}
