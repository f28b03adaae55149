import { flash } from './flash.tsx';

export async function copyText(text: string): Promise<void> {
  // A page on plain http has no clipboard.
  if (!navigator.clipboard) throw new Error('This address cannot use the clipboard. Select the text and copy it.');
  await navigator.clipboard.writeText(text);
  flash('Copied');
}
