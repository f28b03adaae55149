import { ok } from './api.ts';

/** More than one chunk, and mostly zeros, which keeps fixtures small. */
export const sampleFile = Buffer.from(Array.from({ length: 140_000 }, (_, at) => (at % 97 ? 0 : at % 251)));

/** Gives a hub one of each thing that it stores, and returns the phone that it paired. */
export async function fillHistory(hub) {
  const phone = await hub.pair();
  const upload = (client, id) => ok(client.call('PUT', `/api/files/${id}?name=data.bin`, sampleFile));
  await hub.createAgent('ci');
  await ok(phone.patch('/api/settings/retention', { readDays: 36_500 }));
  await upload(hub.agent, 'fil_attached');
  await hub.send({
    id: 'ntf_withfile',
    title: 'Café 完了 🚀',
    message: 'Quotes " \\ and\na line\u2028separator',
    attachment: { name: 'data.bin', file: 'fil_attached' },
    session: { id: 'sample', project: 'shop' },
  });
  await hub.send({ id: 'ntf_longtext', message: 'A long report. '.repeat(4000) });
  await hub.ask({ id: 'ask_answered', session: { id: 'sample' } });
  await ok(phone.post('/api/events/ask_answered/answer', { choice: 1, text: 'Not today' }));
  const form = { kind: 'form', title: 'Evidence', fields: [{ key: 'proof', type: 'file', label: 'Proof' }] };
  await ok(hub.agent.post('/api/events', { ...form, id: 'frm_answered' }));
  await upload(phone, 'fil_answered');
  await ok(phone.post('/api/events/frm_answered/answer', { values: { proof: ['fil_answered'] } }));
  await ok(hub.agent.post('/api/events', { ...form, id: 'frm_stillopen' }));
  return phone;
}
