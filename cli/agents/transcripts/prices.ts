export const tokenKinds = ['input', 'cacheWrite5m', 'cacheWrite1h', 'cacheRead', 'output'] as const;
export type Tokens = Record<(typeof tokenKinds)[number], number>;

/** USD per million tokens, by model id. */
export type PriceOverrides = Record<string, Tokens>;

/** USD per million tokens, in the order of `tokenKinds`. */
type Rates = readonly [number, number, number, number, number];

interface Model {
  rates: Rates;
  window: number;
  /** The rates of a request whose prompt is larger than `over`, which must be one of `promptBands`. */
  long?: { over: number; rates: Rates };
}

const narrow = 200_000;
const wide = 1_000_000;
const promptBands = [200_000, 100_000];
const opus: Rates = [5, 6.25, 10, 0.5, 25];
const earlyOpus: Rates = [15, 18.75, 30, 1.5, 75];
const sonnet: Rates = [3, 3.75, 6, 0.3, 15];

/** Anthropic's API prices as of 2026-11, by the model id after `claude-`. */
const models = new Map<string, Model>([
  ['fable-5-2', { rates: [8, 10, 16, 0.2, 40], window: wide }],
  ['fable-5-1', { rates: [10, 12.5, 20, 0.25, 50], window: wide }],
  ['fable-5', { rates: [10, 12.5, 20, 1, 50], window: wide }],
  ['opus-5-5', { rates: [4, 5, 8, 0.2, 20], window: wide }],
  ['opus-5', { rates: opus, window: wide }],
  ['opus-4-8', { rates: opus, window: wide }],
  ['opus-4-7', { rates: opus, window: wide }],
  ['opus-4-6', { rates: opus, window: wide }],
  ['opus-4-5', { rates: opus, window: narrow }],
  ['opus-4-1', { rates: earlyOpus, window: narrow }],
  ['opus-4', { rates: earlyOpus, window: narrow }],
  ['sonnet-5-5', { rates: [2, 2.5, 4, 0.1, 10], window: wide }],
  ['sonnet-5', { rates: [2, 2.5, 4, 0.2, 10], window: wide }],
  ['sonnet-4-6', { rates: sonnet, window: wide }],
  ['sonnet-4-5', { rates: sonnet, window: narrow, long: { over: 200_000, rates: [6, 7.5, 12, 0.6, 22.5] } }],
  ['sonnet-4', { rates: sonnet, window: narrow }],
  ['3-7-sonnet', { rates: sonnet, window: narrow }],
  [
    'haiku-5-5',
    { rates: [0.1, 0.125, 0.2, 0.01, 0.5], window: wide, long: { over: 100_000, rates: [0.5, 0.625, 1, 0.05, 2.5] } },
  ],
  ['haiku-4-5', { rates: [1, 1.25, 2, 0.1, 5], window: narrow }],
  ['3-5-haiku', { rates: [0.8, 1, 1.6, 0.08, 4], window: narrow }],
]);

const webSearchUsd = 0.01;

/** Everything besides the token counts that decides what a response costs. */
export interface Tariff {
  model: string;
  /** The highest price band that the prompt passed, or 0. */
  band: number;
  fast: boolean;
  usOnly: boolean;
}

export function bandOf(promptTokens: number): number {
  return promptBands.find((band) => promptTokens > band) ?? 0;
}

function undated(model: string): string {
  return model.replace(/\[1m\]$/i, '').replace(/-\d{8}$/, '');
}

/** The match is exact: by prefix, a new model would get the price of the one before it. */
function modelOf(id: string): Model | undefined {
  return id.startsWith('claude-') ? models.get(undated(id).slice('claude-'.length)) : undefined;
}

function ratesOf({ model: id, band }: Tariff, overrides: PriceOverrides): readonly number[] | undefined {
  const name = [id, undated(id)].find((each) => Object.hasOwn(overrides, each));
  const own = name !== undefined && overrides[name];
  if (own) return tokenKinds.map((kind) => own[kind]);
  const model = modelOf(id);
  return model?.long && band >= model.long.over ? model.long.rates : model?.rates;
}

/** `counts` holds the five kinds of token and then the web searches. Null for a model with no known price. */
export function priceOf(tariff: Tariff, counts: readonly number[], overrides: PriceOverrides): number | null {
  const rates = ratesOf(tariff, overrides);
  if (!rates) return null;
  const base = rates.reduce((sum, rate, kind) => sum + rate * (counts[kind] ?? 0), 0) / 1e6;
  return base * (tariff.fast ? 2 : 1) * (tariff.usOnly ? 1.1 : 1) + (counts[tokenKinds.length] ?? 0) * webSearchUsd;
}

/** A guess, for when neither the agent nor the settings give the window: some models run at either size by plan. */
export function windowOf(model: string, usedTokens: number): number | undefined {
  if (usedTokens > narrow || /\[1m\]$/i.test(model)) return wide;
  return process.env.CLAUDE_CODE_DISABLE_1M_CONTEXT === '1' ? narrow : modelOf(model)?.window;
}
