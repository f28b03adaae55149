import { agentNotices } from './agent-notices.ts';
import { deliveryNotices } from './delivery-notices.ts';
import type { NoticeParams } from './event.ts';
import type { Wording } from './notice-wording.ts';
import { type Language, languages } from './settings.ts';
import { workerNotices } from './worker-notices.ts';

const about = (subject: string | number | undefined): string => (subject ? `: ${subject}` : '');

/** Every notice that is stored as a code and parameters. */
const notices = {
  'session.finished': {
    en: () => 'Finished',
    'pt-BR': () => 'Concluído',
    es: () => 'Terminado',
  },
  'session.blocked': {
    en: ({ reason }) => `Waiting for you${about(reason)}`,
    'pt-BR': ({ reason }) => `Aguardando você${about(reason)}`,
    es: ({ reason }) => `Esperando tu respuesta${about(reason)}`,
  },
  'session.failed': {
    en: ({ reason }) => `Failed${about(reason)}`,
    'pt-BR': ({ reason }) => `Falhou${about(reason)}`,
    es: ({ reason }) => `Ha fallado${about(reason)}`,
  },
  'device.paired': {
    en: ({ name }) => `A new device was paired: ${name}. If that was not you, revoke it in Settings.`,
    'pt-BR': ({ name }) => `Um novo dispositivo foi pareado: ${name}. Se não foi você, revogue-o nas configurações.`,
    es: ({ name }) => `Se ha vinculado un dispositivo nuevo: ${name}. Si no has sido tú, revócalo en los ajustes.`,
  },
  ...agentNotices,
  ...deliveryNotices,
  ...workerNotices,
} satisfies Record<string, Wording>;

export type NoticeCode = keyof typeof notices;

/** The language that serves a BCP 47 tag. */
export function languageFor(tag = ''): Language {
  const base = tag.toLowerCase().split(/[-_]/)[0];
  return languages.find((language) => language.split('-')[0] === base) ?? 'en';
}

/** A code that the table lacks stands for itself. */
export function wordNotice(code: string, params: NoticeParams, language: Language): string {
  const wording: Wording | undefined = Object.hasOwn(notices, code) ? notices[code as NoticeCode] : undefined;
  return wording ? wording[language](params) : code;
}
