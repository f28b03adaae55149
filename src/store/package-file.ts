import { fileURLToPath } from 'node:url';

/** A file of the installed package. This module is two folders below its root both as source and when bundled. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
