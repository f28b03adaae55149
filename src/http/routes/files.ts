import { Readable } from 'node:stream';
import parseRange from 'range-parser';
import * as z from 'zod';
import { findFile, personOwner, readFile, storeFile } from '../../actions/files.ts';
import { filePath } from '../../contract/agent-routes.ts';
import { ApiError } from '../../contract/errors.ts';
import { framePath } from '../../contract/form-html.ts';
import { specJsonSchema } from '../../contract/schemas/form-spec.ts';
import type { Hub } from '../../hub.ts';
import type { StoredFile } from '../../store/queries/files.ts';
import { authenticate } from '../authenticate.ts';
import { fileHeaders } from '../file-headers.ts';
import { fileUrl, isLiveSignature } from '../file-url.ts';
import { framePage, framePolicy } from '../frame-page.ts';
import { defineRoute, json, type Route } from '../route.ts';
import { uploadBody } from '../upload-body.ts';

const upload = defineRoute({
  method: 'PUT',
  path: filePath,
  summary: 'Store a file, sent as raw bytes',
  who: ['agent', 'device'],
  query: z.object({ name: z.string().default('') }),
  async handle({ hub, context, caller, id, query: { name }, baseUrl, filesUrl = baseUrl, now }) {
    const body = uploadBody(context.env.incoming);
    const owner = caller.kind === 'device' ? personOwner : caller.id;
    const { file, created } = await storeFile(hub.store, { id, name, owner, body }, now);
    return json({ id, name, size: file.size, url: fileUrl(hub.signingKey, filesUrl, id, now) }, created ? 201 : 200);
  },
});

/** Several ranges, or a malformed one, get the whole file, as the standard allows. */
function sendFile({ store }: Hub, file: StoredFile, rangeHeader = ''): Response {
  const headers = { ...fileHeaders(file.name), etag: `"${file.sha256}"` };
  // A suffix longer than the file asks for all of it.
  const wanted = rangeHeader.replace(/(?<=^bytes=-)\d+$/, (bytes) => String(Math.min(Number(bytes), file.size)));
  const ranges = parseRange(file.size, wanted, { combine: true });
  if (ranges === -1) {
    const refusal = new ApiError('invalid', `the range is outside the file's ${file.size} bytes`);
    return json(refusal.toBody(), 416, { 'content-range': `bytes */${file.size}` });
  }
  const range = ranges !== -2 && ranges.type === 'bytes' && ranges.length === 1 ? ranges[0] : undefined;
  const { start, end } = range ?? { start: 0, end: file.size - 1 };
  const chunks = Readable.from(readFile(store, file, start, end), { objectMode: false });
  return new Response(Readable.toWeb(chunks, { strategy: { highWaterMark: 1 } }) as ReadableStream, {
    status: range ? 206 : 200,
    headers: {
      ...headers,
      'content-length': String(end + 1 - start),
      ...(range && { 'content-range': `bytes ${start}-${end}/${file.size}` }),
    },
  });
}

const download = defineRoute({
  method: 'GET',
  path: filePath,
  summary: 'Read a file, by its signed URL or as its agent or a device',
  who: 'anyone',
  query: z.object({ signature: z.string().optional() }),
  async handle({ hub, context, id, query: { signature }, now }) {
    if (signature !== undefined && !isLiveSignature(hub.signingKey, id, signature, now)) {
      throw new ApiError(
        'unauthorized',
        "this file's link is wrong or has run out; read its event again for a new one",
      );
    }
    const caller = signature === undefined ? await authenticate(hub, context, ['agent', 'device']) : undefined;
    const file = await findFile(hub.store, id, caller?.kind === 'device' ? undefined : caller?.id);
    return sendFile(hub, file, context.req.header('range'));
  },
});

const frame = defineRoute({
  method: 'GET',
  path: framePath,
  summary: 'The empty page in which the app runs a sandboxed HTML block',
  who: 'anyone',
  // Behind a proxy, only the browser is sure of the address that it uses. The pattern admits nothing that ends a source.
  query: z.object({
    base: z
      .string()
      .regex(/^https?:\/\/[\w.:[\]-]+\/[\w.~%/@+-]*$/, "must be the app's address")
      .refine(URL.canParse, "must be the app's address")
      .optional(),
  }),
  handle({ query, baseUrl }) {
    const policy = framePolicy(`${query.base ?? `${baseUrl}/`}api/files/`);
    const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy };
    return new Response(framePage, { headers: { ...headers, 'cache-control': 'no-cache' } });
  },
});

let specSchema: object | undefined;

const schema = defineRoute({
  method: 'GET',
  path: '/api/form.schema.json',
  summary: 'The JSON Schema of a form spec',
  who: 'anyone',
  handle() {
    specSchema ??= specJsonSchema();
    return specSchema;
  },
});

export const fileRoutes: Route[] = [upload, download, frame, schema];
