import type { FieldOption, FormField } from './form.ts';

const reference = /\{\{\s*asset\s*:([^{}]{1,300})\}\}/gi;

/** macOS spells accents in file names as two characters, and agents type them as one. */
export function assetName(written: string): string {
  return written.trim().normalize('NFC');
}

export interface AssetReference {
  name: string;
  path: (string | number)[];
}

/** Every `{{asset:name}}` in any text of `value`. */
export function assetReferences(value: unknown, path: AssetReference['path'] = []): AssetReference[] {
  if (typeof value === 'string') {
    // A spec may hold 200,000 texts, and the hub looks through each.
    if (!value.includes('{{')) return [];
    const names = new Set(Array.from(value.matchAll(reference), ([, name = '']) => assetName(name)));
    return Array.from(names, (name) => ({ name, path }));
  }
  if (typeof value !== 'object' || value === null) return [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, item]) => assetReferences(item, [...path, key]));
}

/** A name that `urls` lacks stays as it was written. */
export function withAssets(text: string, urls: Record<string, string> = {}): string {
  return text.replace(reference, (written, name: string) =>
    Object.hasOwn(urls, assetName(name)) ? (urls[assetName(name)] ?? written) : written,
  );
}

function shownTexts<Entry extends object>(entry: Entry, kept: string[], urls: Record<string, string>): Entry {
  const shown = Object.entries(entry).map(([name, value]) => [
    name,
    typeof value === 'string' && !kept.includes(name) ? withAssets(value, urls) : value,
  ]);
  return Object.fromEntries(shown);
}

/** Puts the URLs into all that a form shows. Keys and option values stay as written, since the answer is made of them. */
export function fieldsWithAssets(fields: FormField[], urls: Record<string, string>): FormField[] {
  function optionWithAssets(option: FieldOption): FieldOption {
    const labelled = typeof option === 'string' ? { value: option } : option;
    return assetReferences(option).length
      ? shownTexts({ label: labelled.value, ...labelled }, ['value'], urls)
      : option;
  }
  return fields.map((field) =>
    'options' in field
      ? { ...shownTexts(field, ['key', 'default'], urls), options: field.options.map(optionWithAssets) }
      : shownTexts(field, ['key'], urls),
  );
}
