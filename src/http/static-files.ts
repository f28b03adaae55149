import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import { getMimeType } from 'hono/utils/mime';
import { packageFile } from '../store/package-file.ts';
import type { HubContext } from './route.ts';
import { appPolicy } from './security-headers.ts';

const compressors = {
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 10 } }),
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
  identity: async (bytes: Buffer) => bytes,
};
type Encoding = keyof typeof compressors;

/** Only what the build made is served, so no request names a path. Each is read and compressed once. */
let paths: Map<string, string> | undefined;
const bodies = new Map<string, Promise<{ bytes: Buffer; etag: string }>>();

function listBuild(): Map<string, string> {
  const root = packageFile('dist/web');
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(files.map((file) => [`/${relative(root, file).replaceAll(sep, '/')}`, file]));
}

function bodyOf(file: string, encoding: Encoding): Promise<{ bytes: Buffer; etag: string }> {
  const key = `${encoding} ${file}`;
  const body =
    bodies.get(key) ??
    compressors[encoding](readFileSync(file)).then((bytes) => ({ bytes, etag: `"${hash('md5', bytes)}"` }));
  bodies.set(key, body);
  return body;
}

export async function serveAppFile({ req }: HubContext): Promise<Response | undefined> {
  if (!['GET', 'HEAD'].includes(req.method) || req.path.startsWith('/api/')) return undefined;
  paths ??= listBuild();
  const file = paths.get(req.path === '/' ? '/index.html' : req.path);
  if (!file) return undefined;
  const type = getMimeType(file) ?? 'application/octet-stream';
  const accepted = type === 'image/png' ? '' : (req.header('accept-encoding') ?? '');
  const encoding = (['br', 'gzip'] as const).find((name) => accepted.includes(name));
  const { bytes, etag } = await bodyOf(file, encoding ?? 'identity');
  const headers = {
    'content-type': type,
    // The build puts a hash of each asset into its name.
    'cache-control': req.path.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
    'content-security-policy': appPolicy,
    'cross-origin-opener-policy': 'same-origin',
    vary: 'accept-encoding',
    etag,
    ...(encoding && { 'content-encoding': encoding }),
  };
  if (req.header('if-none-match')?.includes(etag)) return new Response(null, { status: 304, headers });
  return new Response(bytes as Uint8Array<ArrayBuffer>, { headers });
}
