import { createClient } from '../client.ts';
import { defineCommand, expectArgs } from '../command.ts';
import { findConnection, localAdminToken, normalizeUrl } from '../connection.ts';
import { homePath } from '../home.ts';
import { note } from '../output.ts';
import { mintPairingCode, programName, showPairing } from '../pairing.ts';

/** A code in a service's log would let whoever reads the log pair a device. */
async function offerPairing(url: string): Promise<void> {
  if (!process.stdout.isTTY) return note(`No device is paired yet. \`${programName()} pair\` shows how to pair one.`);
  const admin = createClient({ url, token: localAdminToken(), via: 'hub', source: 'NOTIFY_HOST' }, 'admin');
  const pairing = await mintPairingCode(admin);
  process.stdout.write(`\nThe hub is running at ${url}, with its data in ${homePath()}\n\n`);
  showPairing(pairing, url);
}

function warnOfOtherHub(ownUrls: (string | undefined)[]): void {
  const { url, source } = findConnection();
  if (!ownUrls.some((own) => own && normalizeUrl('the hub', own) === url)) {
    note(`Commands on this machine go to ${url} and not to this hub, because of ${source}.`);
  }
}

export const command = defineCommand({
  usage: ['serve [--public-url URL]'],
  about: `Run the hub.
Until a device is paired, it shows how to pair one. NOTIFY_HOME, NOTIFY_HOST and NOTIFY_PORT say where it lives.`,
  options: { 'public-url': { type: 'string', value: 'URL', help: 'The address that phones use; it is remembered' } },
  async run(flags, args) {
    expectArgs(args);
    const given = flags['public-url'];
    const publicUrl = given && normalizeUrl('--public-url', given);
    const { serve } = await import('../../src/programs/serve.ts');
    const hub = await serve({ home: homePath(), publicUrl });
    try {
      if (hub.devicesPaired === 0) await offerPairing(hub.url);
      warnOfOtherHub([hub.url, hub.publicUrl]);
    } catch (error) {
      note(`The hub is running, but: ${(error as Error).message}`);
    }
    await hub.stopped;
  },
});
