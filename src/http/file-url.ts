import { isSigned, sign } from '../actions/secrets.ts';
import { filePath, pathOf } from '../contract/agent-routes.ts';

const dayMs = 86_400_000;
const lifeDays = 7;

/**
 * Good for a week, and the same all day, so that a browser's cache keeps working. It has one parameter, since an `&`
 * would need escaping in some of the places where an asset's URL is put.
 */
export function fileUrl(signingKey: string, baseUrl: string, id: string, now: number): string {
  const lastDay = Math.floor(now / dayMs) + lifeDays;
  return `${baseUrl}${pathOf(filePath, id)}?signature=${lastDay}.${sign(signingKey, 'file', `${id}.${lastDay}`)}`;
}

export function isLiveSignature(signingKey: string, id: string, signature: string, now: number): boolean {
  const [, lastDay = '', proof = ''] = /^(\d+)\.(\w+)$/.exec(signature) ?? [];
  return isSigned(signingKey, 'file', `${id}.${lastDay}`, proof) && Math.floor(now / dayMs) <= Number(lastDay);
}
