import type { Wording } from './notice-wording.ts';

export const workerNotices = {
  'worker.offline': {
    en: ({ name }) => `The worker ${name} is offline. Your answers reach its agents when it is back.`,
    'pt-BR': ({ name }) => `O worker ${name} está offline. Suas respostas chegam aos agentes quando ele voltar.`,
    es: ({ name }) => `El worker ${name} está desconectado. Tus respuestas llegarán a sus agentes cuando vuelva.`,
  },
} satisfies Record<string, Wording>;
