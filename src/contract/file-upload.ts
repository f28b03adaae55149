import { ApiError, invalid } from './errors.ts';
import { idRule, isId } from './ids.ts';
import { fitsChars, formatBytes, limits } from './limits.ts';
import { unstorable } from './parse-json.ts';

/** What a file system allows, so that no real file's name is refused. */
const nameChars = 255;

/** Refuses the id and name of a `PUT /api/files/:id?name=`, before its body is read. */
export function checkUpload(id: string, name: string): void {
  if (!isId(id, 'file')) throw invalid('id', idRule('file'));
  if (!name.trim()) throw invalid('name', "is missing; give the file's name as ?name=");
  const problem = fitsChars(name, nameChars) ? unstorable(name) : `is longer than the limit of ${nameChars} characters`;
  if (problem) throw invalid('name', problem);
}

export function fileTooLarge(): ApiError {
  return new ApiError('too_large', `the file is larger than the limit of ${formatBytes(limits.fileBytes)}`);
}

export function unknownFile(id: string): ApiError {
  return new ApiError('not_found', `${id} is not known here: check the id, and use the token that sent it or its form`);
}
