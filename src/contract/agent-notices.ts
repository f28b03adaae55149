import type { Wording } from './notice-wording.ts';

/** What `notify hook` raises. A permission's wording goes to every channel, so it names the tool and no more. */
export const agentNotices = {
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
