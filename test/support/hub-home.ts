import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiClient, bearer, ok } from './api.ts';
import { templateFolder } from './embedded-template.ts';
import { tempFolder } from './programs.ts';

/** A new NOTIFY_HOME, with an empty embedded database unless the hub is to use a server. */
export function createHome(embedded: boolean) {
  const home = tempFolder('home');
  if (embedded) cpSync(templateFolder, join(home, 'database'), { recursive: true });
  return home;
}

/** Clients for the hub that runs in a home, by the credentials that it saved there. */
export function clientsOf(home: string, env: Record<string, string | undefined>) {
  const { url, token, readToken } = JSON.parse(readFileSync(join(home, 'hub.json'), 'utf8'));
  const adminToken = env.NOTIFY_ADMIN_TOKEN ?? readFileSync(join(home, 'admin-token'), 'utf8').trim();
  const [anyone, agent, admin] = [apiClient(url), bearer(url, token), bearer(url, adminToken)];
  return {
    home,
    url,
    token,
    readToken,
    adminToken,
    anyone,
    agent,
    admin,
    reader: bearer(url, readToken),
    /** Pairs a device, and returns a client with its cookie. */
    async pair(name = 'Phone') {
      const { code } = await ok(admin.post('/api/pairing-codes'));
      const reply = await anyone.post('/api/pair', { code, name });
      const device = await ok(reply);
      return {
        ...apiClient(url, { cookie: reply.headers.get('set-cookie').split(';')[0] }),
        id: device.id,
        name: device.name,
      };
    },
    async createAgent(name: string, read = false) {
      const created = await ok(admin.post('/api/tokens', { name, read }));
      return { ...bearer(url, created.token), id: created.id, token: created.token };
    },
    send: (fields = {}) => ok(agent.post('/api/events', { kind: 'send', message: 'Done', ...fields })),
    ask: (fields = {}) =>
      ok(agent.post('/api/events', { kind: 'ask', message: 'Deploy?', options: ['Yes', 'No'], ...fields })),
  };
}
