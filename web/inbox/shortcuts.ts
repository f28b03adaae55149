import { navigate } from '../ui/route.ts';
import { isTextField } from '../ui/viewport.ts';
import { goToNext } from './next-attention.tsx';

function goToSearch(): void {
  const field = document.querySelector<HTMLInputElement>('search input');
  if (field) field.focus();
  else navigate('?search=');
}

export function onShortcut(event: KeyboardEvent): void {
  if (event.repeat || event.altKey || document.querySelector('dialog[open]')) return;
  const command = event.metaKey || event.ctrlKey;
  const plain = !command && !isTextField(event.target) && !(event.target instanceof HTMLSelectElement);
  const key = event.key?.toLowerCase();
  if ((plain && key === 'n') || (command && event.shiftKey && key === 'u')) goToNext();
  else if (plain && key === '/') goToSearch();
  else return;
  event.preventDefault();
}
