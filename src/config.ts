import { readFileSync } from 'node:fs';
import proxyAddress from 'proxy-addr';
import * as z from 'zod';
import { baseOf } from './contract/base-url.ts';
import { check } from './contract/schemas/check.ts';
import { webUrl } from './contract/schemas/text.ts';

const list = z.string().transform((text) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);
const count = z.coerce.number('must be a number').int('must be a whole number').min(0, 'must not be negative');

const proxies = list.prefault('').transform((addresses, context) => {
  try {
    return proxyAddress.compile(addresses);
  } catch (error) {
    context.addIssue(`${(error as Error).message}; list addresses and ranges, as in 127.0.0.1, 10.0.0.0/8`);
    return z.NEVER;
  }
});

/** Each option by its variable. A secret may also be given as a file, in the variable's name plus `_FILE`. */
const options = {
  host: { variable: 'NOTIFY_HOST', schema: z.string().default('127.0.0.1') },
  port: { variable: 'NOTIFY_PORT', schema: count.max(65_535, 'must be a port').default(8096) },
  publicUrl: { variable: 'NOTIFY_PUBLIC_URL', schema: webUrl.transform(baseOf).optional() },
  databaseUrl: {
    variable: 'NOTIFY_DATABASE_URL',
    schema: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
      .optional(),
    secret: true,
  },
  adminToken: {
    variable: 'NOTIFY_ADMIN_TOKEN',
    schema: z
      .string()
      .regex(/^[!-~]+$/, 'must be printable ASCII without spaces')
      .optional(),
    secret: true,
  },
  pushOrigins: {
    variable: 'NOTIFY_PUSH_ORIGINS',
    schema: list.pipe(z.array(webUrl.transform((url) => new URL(url).origin))).default([]),
  },
  vapidSubject: {
    variable: 'NOTIFY_VAPID_SUBJECT',
    schema: z
      .string()
      .regex(/^(mailto:|https:\/\/)\S+$/, 'must be a mailto: or https: address')
      .optional(),
  },
  haWebhookUrl: { variable: 'NOTIFY_HA_WEBHOOK_URL', schema: webUrl.optional(), secret: true },
  /** Events a minute for each token; 0 is no limit. */
  rateLimit: { variable: 'NOTIFY_RATE_LIMIT', schema: count.default(6000) },
  /** Whether the X-Forwarded-* headers of an address count. */
  isTrustedProxy: { variable: 'NOTIFY_TRUSTED_PROXIES', schema: proxies },
  logLevel: {
    variable: 'NOTIFY_LOG_LEVEL',
    schema: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  },
} satisfies Record<string, Option>;

interface Option {
  variable: string;
  schema: z.ZodType;
  secret?: boolean;
}

export type Config = { home: string } & { [Name in keyof typeof options]: z.output<(typeof options)[Name]['schema']> };

function readOption({ variable, schema, secret }: Option, env: NodeJS.ProcessEnv): unknown {
  const file = secret ? env[`${variable}_FILE`] : undefined;
  try {
    const text = (file ? readFileSync(file, 'utf8') : env[variable])?.trim();
    // Taken for no setting, it would start the hub on another database, or with another admin token.
    if (file && !text) throw new Error(`${file} is empty`);
    return check(schema, text || undefined);
  } catch (error) {
    throw new Error(`${variable}${file ? '_FILE' : ''}: ${(error as Error).message}`);
  }
}

export function readConfig(home: string, env: NodeJS.ProcessEnv): Config {
  const values = Object.entries(options).map(([name, option]) => [name, readOption(option, env)]);
  return { home, ...Object.fromEntries(values) };
}
