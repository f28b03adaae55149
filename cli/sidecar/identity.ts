import { randomBytes } from 'node:crypto';
import { linkSync, rmSync } from 'node:fs';
import { CliError } from '../command.ts';
import { homePath, readHomeJson, writeHomeJson } from '../home.ts';
import { makeCertificate } from './certificate.ts';
import { syncFolder } from './disk.ts';
import type { PlaceFlags } from './place.ts';

export const identityFile = 'sidecar-identity.json';

/** What a sidecar chooses once, so that its agents and its hub find it again after a restart. */
export interface Identity {
  localPort: number;
  localToken: string;
  /** What the hub proves itself with. */
  secret: string;
  key: string;
  cert: string;
  /** The collector's port at the last start, which `--port 0` takes again, and the ticket then. */
  port?: number;
  ticket?: string;
  /** Those of the last start, for `notify service install`. */
  flags?: PlaceFlags;
}

export function readIdentity(): Identity | undefined {
  const identity = readHomeJson<Identity | null>(identityFile);
  if (identity === undefined) return undefined;
  const texts = [identity?.localToken, identity?.secret, identity?.key, identity?.cert];
  if (identity && Number.isInteger(identity.localPort) && texts.every((text) => text && typeof text === 'string'))
    return identity;
  throw new CliError(
    `${homePath(identityFile)} is incomplete. Mend it, or delete it and add this worker again with its new ticket.`,
  );
}

export function saveIdentity(identity: Identity): void {
  writeHomeJson(identityFile, identity);
}

/** Of two sidecars that start together for the first time, one fails here. */
export async function createIdentity(localPort: number): Promise<Identity> {
  const secret = (): string => randomBytes(24).toString('base64url');
  const identity = { localPort, localToken: `ob_${secret()}`, secret: secret(), ...(await makeCertificate()) };
  const draft = `${identityFile}.${process.pid}.new`;
  writeHomeJson(draft, identity);
  try {
    linkSync(homePath(draft), homePath(identityFile));
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw isTaken ? new CliError(`another sidecar is already using ${homePath()}.`) : error;
  } finally {
    rmSync(homePath(draft));
  }
  syncFolder(homePath());
  return identity;
}
