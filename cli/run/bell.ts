const [bel, cancel, substitute, escapeByte] = [0x07, 0x18, 0x1a, 0x1b];
/** What follows ESC to open an OSC, DCS, APC, PM or SOS string. */
const stringOpeners = new Set(Buffer.from(']P_^X'));

/**
 * Says of each chunk of a terminal stream whether it rings the bell. BEL also ends the sequences that set a window's
 * title or make a link, and is no bell there.
 */
export function createBellDetector(): (chunk: Uint8Array) => boolean {
  let afterEscape = false;
  let inString = false;
  return (chunk) => {
    let rang = false;
    for (const byte of chunk) {
      if (afterEscape) inString = stringOpeners.has(byte);
      if (byte === bel && !inString) rang = true;
      if (byte === bel || byte === cancel || byte === substitute) inString = false;
      afterEscape = byte === escapeByte;
    }
    return rang;
  };
}
