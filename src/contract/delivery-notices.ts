import type { Wording } from './notice-wording.ts';

export const deliveryNotices = {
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
} satisfies Record<string, Wording>;
