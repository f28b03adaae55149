import { hashOf } from '../fingerprint.ts';
import { amount, spelled } from '../untyped.ts';
import type { Usage } from './lines.ts';
import { bandOf, type PriceOverrides, priceOf, type Tariff, type Tokens, tokenKinds } from './prices.ts';

/** The five kinds of token, then web searches. */
type Counts = number[];
/** A tariff, as the key of `totals`, and what was used at it. */
type Charge = [tariff: string, counts: Counts];

interface Response {
  sidechain: boolean;
  charges: Charge[];
}

export interface SavedLedger {
  totals: Charge[];
  open: [id: string, Response][];
  /** The sorted hashes of every id counted, as base64. */
  counted: string;
}

export interface Spend {
  usd: number | null;
  tokens: Tokens;
}

function countsOf(usage: Usage): Counts {
  const hourly = amount(usage.cache_creation?.ephemeral_1h_input_tokens);
  const brief = amount(usage.cache_creation?.ephemeral_5m_input_tokens);
  return [
    amount(usage.input_tokens),
    Math.max(brief, amount(usage.cache_creation_input_tokens) - hourly),
    hourly,
    amount(usage.cache_read_input_tokens),
    amount(usage.output_tokens),
    amount(usage.server_tool_use?.web_search_requests),
  ];
}

function iterationsOf(usage: Usage, type: string): (Usage & { model?: string })[] {
  return Array.isArray(usage.iterations) ? usage.iterations.filter((step) => step?.type === type) : [];
}

/** How much of the context window a response's prompt took. The totals of several iterations count it repeatedly. */
export function promptTokensOf(usage: Usage): number {
  const steps = iterationsOf(usage, 'message');
  const [input = 0, brief = 0, hourly = 0, read = 0] = countsOf((steps.length > 1 && steps.at(-1)) || usage);
  return input + brief + hourly + read;
}

function chargeOf(model: string, usage: Usage): Charge {
  const flags = `${Number(usage.speed === 'fast')} ${Number(usage.inference_geo === 'us')}`;
  return [`${bandOf(promptTokensOf(usage))} ${flags} ${model}`, countsOf(usage)];
}

function tariffOf(key: string): Tariff {
  const [band, fast, usOnly, ...model] = key.split(' ');
  return { model: model.join(' '), band: Number(band), fast: fast === '1', usOnly: usOnly === '1' };
}

function sizeOf({ charges }: Response): number {
  let size = 0;
  for (const [, counts] of charges) for (const count of counts) size += count;
  return size;
}

function holds(sorted: Float64Array, value: number): boolean {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === value;
}

/**
 * Counts each response once. Claude Code writes one line for each block of a response, with usage that grows from
 * line to line, and side chains replay their parent's responses. So the largest copy counts, and the main thread's
 * before a side chain's. Only a file's latest responses can still grow: the rest are saved as eight bytes each,
 * which keeps the saved ledger of a very long session quick to load.
 */
export class Ledger {
  private readonly totals: Map<string, Counts>;
  private open: Map<string, Response>;
  private counted: Float64Array;
  private added: number[] = [];

  constructor(saved?: SavedLedger) {
    this.totals = new Map(saved?.totals);
    this.open = new Map(saved?.open);
    this.counted = new Float64Array(new Uint8Array(Buffer.from(saved?.counted ?? '', 'base64')).buffer);
  }

  record(id: string, model: string, usage: Usage, sidechain: boolean): void {
    // An advisor's tokens are outside the response's totals, and have their own model.
    const advice = iterationsOf(usage, 'advisor_message').map((step) => chargeOf(spelled(step.model ?? model), step));
    const response = { sidechain, charges: [chargeOf(model, usage), ...advice] };
    const earlier = this.open.get(id);
    if (earlier) {
      if (earlier.sidechain === sidechain ? sizeOf(response) <= sizeOf(earlier) : sidechain) return;
      this.book(earlier, -1);
    } else {
      const hash = hashOf(id);
      if (holds(this.counted, hash)) return;
      this.added.push(hash);
    }
    this.open.set(id, response);
    this.book(response, 1);
  }

  private book({ charges }: Response, sign: 1 | -1): void {
    for (const [tariff, counts] of charges) {
      const total = this.totals.get(tariff);
      this.totals.set(
        tariff,
        counts.map((count, kind) => (total?.[kind] ?? 0) + sign * count),
      );
    }
  }

  /** Takes every response as final, except those named. */
  settle(stillOpen: string[]): void {
    if (this.added.length === 0) return;
    const counted = new Float64Array(this.counted.length + this.added.length);
    counted.set(this.counted);
    counted.set(this.added, this.counted.length);
    this.counted = counted.sort();
    this.added = [];
    const all = this.open;
    this.open = new Map();
    for (const id of stillOpen) {
      const response = all.get(id);
      if (response) this.open.set(id, response);
    }
  }

  /** Call `settle` first. */
  save(): SavedLedger {
    const counted = Buffer.from(this.counted.buffer).toString('base64');
    return { totals: [...this.totals], open: [...this.open], counted };
  }

  /** One unpriced model leaves the whole unpriced: a partial sum would pass for the total. */
  spend(overrides: PriceOverrides): Spend {
    const tokens: Tokens = { input: 0, cacheWrite5m: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
    let usd: number | null = 0;
    for (const [key, counts] of this.totals) {
      if (!counts.some(Boolean)) continue;
      for (const [index, kind] of tokenKinds.entries()) tokens[kind] += counts[index] ?? 0;
      const price = priceOf(tariffOf(key), counts, overrides);
      usd = usd === null || price === null ? null : usd + price;
    }
    return { usd: usd === null ? null : Number(usd.toFixed(8)), tokens };
  }
}
