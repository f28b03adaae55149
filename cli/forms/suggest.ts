import { closest, distance } from 'fastest-levenshtein';

/** What other form libraries call our types and properties. */
const otherNames: Record<string, string[]> = {
  text: ['string', 'input', 'email', 'url', 'tel', 'password', 'content', 'body', 'markdown'],
  textarea: ['multiline', 'longtext', 'paragraph'],
  number: ['integer', 'int', 'float', 'decimal'],
  select: ['dropdown', 'enum', 'choice'],
  multiselect: ['checkboxes', 'array', 'tags'],
  checkbox: ['boolean', 'bool', 'toggle', 'switch', 'confirm'],
  slider: ['range', 'rating', 'scale'],
  file: ['upload', 'image', 'attachment'],
  date: ['datetime'],
  markdown: ['md', 'info', 'note', 'heading'],
  html: ['content', 'body', 'text'],
  key: ['name', 'id'],
  label: ['title', 'question', 'header', 'text', 'name'],
  help: ['description', 'hint'],
  options: ['choices', 'values', 'items', 'enum'],
  default: ['value', 'defaultvalue', 'initial', 'checked'],
  min: ['minimum', 'minlength', 'minitems'],
  max: ['maximum', 'maxlength', 'maxitems'],
  other: ['allowother'],
  value: ['id', 'key'],
  fields: ['questions', 'items'],
  description: ['message', 'help'],
};

export function suggest(written: string, known: readonly string[]): string {
  const plain = written.slice(0, 100).toLowerCase();
  const squeezed = plain.replace(/[\s_-]/g, '');
  const nearest = closest(plain, known);
  const isSlip = distance(plain, nearest) <= Math.min(2, plain.length / 2);
  const meant = known.find((name) => otherNames[name]?.includes(squeezed)) ?? (isSlip ? nearest : undefined);
  return meant ? `did you mean "${meant}"?` : `use one of ${known.join(', ')}`;
}
