import type { PublishRequest } from '../src/contract/event.ts';
import { parseJson } from '../src/contract/parse-json.ts';
import { check } from '../src/contract/schemas/check.ts';
import { publishSchema } from '../src/contract/schemas/publish.ts';

/** The hub's own checks, on the very text that would be sent. */
export function checkRequest(request: PublishRequest): void {
  check(publishSchema, parseJson(JSON.stringify(request)));
}
