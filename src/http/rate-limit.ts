import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import type { Config } from '../config.ts';
import { ApiError } from '../contract/errors.ts';

const limiters = new WeakMap<Config, RateLimiterMemory>();

/** Counts one event against a token's allowance on this replica, or throws. */
export async function spendAllowance(config: Config, tokenId: string): Promise<void> {
  if (config.rateLimit === 0) return;
  const limiter = limiters.get(config) ?? new RateLimiterMemory({ points: config.rateLimit, duration: 60 });
  limiters.set(config, limiter);
  try {
    await limiter.consume(tokenId);
  } catch (refusal) {
    const retryAfterSeconds = Math.ceil((refusal as RateLimiterRes).msBeforeNext / 1000);
    const message = `this token passed the limit of ${config.rateLimit} events a minute (NOTIFY_RATE_LIMIT); try again in ${retryAfterSeconds} s`;
    throw new ApiError('rate_limited', message, { retryAfterSeconds });
  }
}
