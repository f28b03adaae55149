import { connect } from '../client.ts';
import { defineCommand, expectArgs, jsonOption } from '../command.ts';
import { printJson } from '../output.ts';
import { mintPairingCode, showPairing } from '../pairing.ts';

export const command = defineCommand({
  usage: ['pair'],
  about: `Show a code that pairs a phone or a browser.
It works once, within 10 minutes. With an https public URL it comes as a QR code.`,
  options: { json: jsonOption },
  async run({ json }, args) {
    expectArgs(args);
    const admin = connect('admin');
    const pairing = await mintPairingCode(admin);
    if (json) await printJson(pairing);
    else showPairing(pairing, admin.connection.url);
  },
});
