/** Looked up only when it matters, since loading the region's formats would delay a form's first paint. */
function ownMark(): string {
  return (1.5).toLocaleString().includes(',') ? ',' : '.';
}

/** A number as this device's keyboard would type it. */
export function writeNumber(value: number): string {
  return String(value).replace('.', ownMark);
}

/**
 * Reads either decimal mark, since a phone's keypad offers only its region's. Marks that can only be grouping are
 * dropped. `1,234` where the decimal mark is a point (and `1.234` where it is a comma) could be either, so it is asked about.
 */
export function readNumber(typed: string, regionMark = ownMark): number | { problem: string } {
  const text = typed
    .normalize('NFKC')
    .replace(/(?<=\d)[\s'’](?=\d{3})/g, '')
    .replace(/[−–]/, '-')
    .trim();
  const [, whole, only, rest] = /^([+-]?[1-9]\d{0,2})([.,])(\d{3})$/.exec(text) ?? [];
  const mark = only && regionMark();
  if (only !== mark) return { problem: `could be ${whole}${rest} or ${whole}${mark}${rest}; type the one you mean` };
  const [, grouping] = (!only && /^[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?$/.exec(text)) || [];
  const plain = (grouping ? text.replaceAll(grouping, '') : text).replace(',', '.');
  if (!/^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(plain)) return { problem: 'must be a number' };
  const value = Number(plain);
  const isRounded = /^[+-]?\d+$/.test(plain) && !Number.isSafeInteger(value);
  return isRounded ? { problem: 'has more digits than a number can keep' } : value;
}
