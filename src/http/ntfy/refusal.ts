import type { ApiError, ErrorCode } from '../../contract/errors.ts';

/** ntfy's codes, which its clients print and some act on. The first three digits are the HTTP status. */
const codes = {
  invalid: 40000,
  email: 40001,
  delayWithoutCache: 40002,
  delayUnreadable: 40004,
  delayTooShort: 40005,
  delayTooLong: 40006,
  priority: 40007,
  topicInvalid: 40009,
  topicReserved: 40010,
  notUtf8: 40011,
  attachUrl: 40013,
  actions: 40018,
  iconUrl: 40021,
  json: 40024,
  call: 40032,
  template: 40043,
  sequenceId: 40049,
  unauthorized: 40101,
  forbidden: 40301,
  not_found: 40401,
  conflict: 40901,
  closed: 40901,
  too_large: 41301,
  jsonTooLarge: 41303,
  rate_limited: 42901,
  internal: 50001,
  unavailable: 50301,
  storage_full: 50701,
} satisfies Record<ErrorCode, number> & Record<string, number>;

export class NtfyRefusal extends Error {
  readonly code: number;
  readonly retryAfterSeconds: number | undefined;

  constructor(cause: keyof typeof codes, message: string, retryAfterSeconds?: number) {
    super(message);
    this.code = codes[cause];
    this.retryAfterSeconds = retryAfterSeconds;
  }

  static from({ code, message, details }: ApiError): NtfyRefusal {
    return new NtfyRefusal(code, message, details.retryAfterSeconds);
  }

  toBody(): { code: number; http: number; error: string } {
    return { code: this.code, http: Math.floor(this.code / 100), error: this.message };
  }
}
