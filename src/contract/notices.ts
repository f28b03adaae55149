import type { NoticeParams } from './event.ts';
import { type Language, languages } from './settings.ts';

/** One notice in each language. Parameters come from the sender, so any of them may be missing. */
type Wording = Record<Language, (params: Partial<NoticeParams>) => string>;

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
  'delivery.push_lost': {
    en: ({ name }) => `Push no longer reaches ${name}. Open the app on that device, and it repairs itself.`,
    'pt-BR': ({ name }) => `As notificações não chegam mais a ${name}. Abra o app nesse dispositivo para reativá-las.`,
    es: ({ name }) => `Las notificaciones ya no llegan a ${name}. Abre la app en ese dispositivo para reactivarlas.`,
  },
  'delivery.channel_lost': {
    en: ({ name }) => `${name} no longer takes messages. Give it a new address in Settings.`,
    'pt-BR': ({ name }) => `${name} não aceita mais mensagens. Informe um novo endereço nas configurações.`,
    es: ({ name }) => `${name} ya no acepta mensajes. Indica una dirección nueva en los ajustes.`,
  },
  'delivery.test': {
    en: ({ name }) => `This is a test for ${name}.`,
    'pt-BR': ({ name }) => `Este é um teste para ${name}.`,
    es: ({ name }) => `Esta es una prueba para ${name}.`,
  },
  'worker.offline': {
    en: ({ name }) => `The worker ${name} is offline. Your answers reach its agents when it is back.`,
    'pt-BR': ({ name }) => `O worker ${name} está offline. Suas respostas chegam aos agentes quando ele voltar.`,
    es: ({ name }) => `El worker ${name} está desconectado. Tus respuestas llegarán a sus agentes cuando vuelva.`,
  },
  // Hooks and the monitor raise the rest. A permission's wording goes to every channel, so it names the tool and no more.
  'agent.permission': {
    en: ({ tool = '?' }) => `Allow ${tool}?`,
    'pt-BR': ({ tool = '?' }) => `Permitir ${tool}?`,
    es: ({ tool = '?' }) => `¿Permitir ${tool}?`,
  },
  'agent.plan': {
    en: () => 'The plan is ready. Go ahead with it?',
    'pt-BR': () => 'O plano está pronto. Seguir com ele?',
    es: () => 'El plan está listo. ¿Seguir adelante?',
  },
  'agent.reply': {
    en: () => 'The turn has ended. What next?',
    'pt-BR': () => 'O turno terminou. E agora?',
    es: () => 'El turno ha terminado. ¿Y ahora?',
  },
  'agent.connected': {
    en: ({ agent = '?' }) => `${agent} is connected. Its notices will arrive like this one.`,
    'pt-BR': ({ agent = '?' }) => `${agent} está conectado. Os avisos chegarão como este.`,
    es: ({ agent = '?' }) => `${agent} está conectado. Sus avisos llegarán como este.`,
  },
  'context.warning': {
    en: ({ session = '', percent = '?' }) => `Session ${session}: its context is ${percent}% full.`,
    'pt-BR': ({ session = '', percent = '?' }) => `Sessão ${session}: o contexto está ${percent}% cheio.`,
    es: ({ session = '', percent = '?' }) => `Sesión ${session}: el contexto está al ${percent}%.`,
  },
  'context.critical': {
    en: ({ session = '', percent = '?' }) =>
      `Session ${session}: its context is ${percent}% full. Compact it, or start a new session.`,
    'pt-BR': ({ session = '', percent = '?' }) =>
      `Sessão ${session}: o contexto está ${percent}% cheio. Compacte-o ou inicie uma nova sessão.`,
    es: ({ session = '', percent = '?' }) =>
      `Sesión ${session}: el contexto está al ${percent}%. Compáctalo o inicia una sesión nueva.`,
  },
  'session.uncommitted': {
    en: ({ session = '', turns = '?' }) => `Session ${session}: there are changes, and no commit in ${turns} turns.`,
    'pt-BR': ({ session = '', turns = '?' }) => `Sessão ${session}: há alterações e nenhum commit em ${turns} turnos.`,
    es: ({ session = '', turns = '?' }) => `Sesión ${session}: hay cambios y ningún commit en ${turns} turnos.`,
  },
  'tasks.pr_created': {
    en: ({ session = '', number = '' }) => `Session ${session} opened pull request ${number}.`,
    'pt-BR': ({ session = '', number = '' }) => `A sessão ${session} abriu o pull request ${number}.`,
    es: ({ session = '', number = '' }) => `La sesión ${session} ha abierto la pull request ${number}.`,
  },
  'tasks.session_abandoned': {
    en: ({ session = '', open = '?' }) =>
      `Session ${session} ended with ${open} open ${open === 1 ? 'task' : 'tasks'}.`,
    'pt-BR': ({ session = '', open = '?' }) =>
      `A sessão ${session} terminou com ${open} ${open === 1 ? 'tarefa aberta' : 'tarefas abertas'}.`,
    es: ({ session = '', open = '?' }) =>
      `La sesión ${session} ha terminado con ${open} ${open === 1 ? 'tarea abierta' : 'tareas abiertas'}.`,
  },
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
