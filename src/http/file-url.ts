import { sign } from '../actions/secrets.ts';

export function fileUrl(signingKey: string, baseUrl: string, id: string, _now: number): string {
  return `${baseUrl}/api/files/${id}?signature=${sign(signingKey, 'file', id)}`;
}
