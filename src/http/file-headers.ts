import { typeOfFile } from '../contract/file-types.ts';

/** Types that a browser shows without running anything. */
const shownInline = /^(?:image\/(?:png|jpeg|gif|webp|avif|bmp|apng|heic|heif)|(?:audio|video)\/[\w.-]+)$/;

/** Types that keep their name, and download when opened. An SVG needs its type to show in an `<img>`. */
const named = /^(?:image\/svg\+xml|application\/(?:pdf|json|zip)|text\/(?:plain|csv|vtt)|font\/\w+)$/;

/** Whatever a file holds, these keep it from running as the app, and let a sandboxed block load it. */
export function fileHeaders(name: string): Record<string, string> {
  const type = typeOfFile(name);
  const isInline = shownInline.test(type);
  const encodedName = encodeURIComponent(name).replace(/['()*]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return {
    'content-type': isInline || named.test(type) ? type : 'application/octet-stream',
    'content-disposition': `${isInline ? 'inline' : 'attachment'}; filename*=UTF-8''${encodedName}`,
    'content-security-policy': "sandbox; default-src 'none'",
    'x-content-type-options': 'nosniff',
    'cross-origin-resource-policy': 'cross-origin',
    'access-control-allow-origin': '*',
    'accept-ranges': 'bytes',
    'cache-control': 'private, max-age=86400, immutable, no-transform',
  };
}
