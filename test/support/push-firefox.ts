import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { launch } from 'puppeteer-core';
import { WebSocketServer } from 'ws';
import { findProgram } from './programs.ts';

/** The browser's side of Mozilla's push service. What the stand-in accepts goes down this socket, still encrypted. */
async function startPushSocket(push) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  let userAgentId = randomUUID().replaceAll('-', '');
  const send = (frame) => {
    for (const socket of server.clients) socket.send(JSON.stringify(frame));
  };
  const replies = {
    hello: () => ({ uaid: userAgentId, use_webpush: true }),
    unregister: ({ channelID }) => ({ channelID }),
    register({ channelID, key }) {
      const { endpoint } = push.relay(key.replace(/=+$/, ''), (body: Buffer) => {
        const message = { version: randomUUID(), data: body.toString('base64url'), headers: { encoding: 'aes128gcm' } };
        send({ messageType: 'notification', channelID, ...message });
      });
      return { channelID, pushEndpoint: endpoint };
    },
  };
  server.on('connection', (socket) =>
    socket.on('message', (text) => {
      const frame = JSON.parse(String(text));
      const reply = replies[frame.messageType]?.(frame);
      if (reply) send({ messageType: frame.messageType, status: 200, ...reply });
    }),
  );
  return {
    url: `ws://127.0.0.1:${server.address().port}/`,
    /** Drops every subscription. Firefox learns that when it reconnects, and tells the service worker. */
    forget() {
      userAgentId = randomUUID().replaceAll('-', '');
      for (const socket of server.clients) socket.terminate();
    },
    stop: () => server.close(),
  };
}

/** Firefox, which really subscribes, and decrypts each push itself. */
export async function launchPushFirefox(push, env: Record<string, string>) {
  const executablePath = findProgram(['firefox-esr', 'firefox']);
  if (!executablePath) throw new Error('Firefox is not on PATH. Install it with: sudo apt-get install firefox-esr');
  const socket = await startPushSocket(push);
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    env,
    timeout: 120_000,
    extraPrefsFirefox: {
      'dom.push.serverURL': socket.url,
      'dom.push.testing.allowInsecureServerURL': true,
      'dom.push.connection.enabled': true,
      'permissions.default.desktop-notification': 1,
      'alerts.useSystemBackend': true,
      // The tests use loopback addresses, so this keeps Firefox's own traffic off the network.
      'network.dns.disabled': true,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
    },
  });

  const tabs = async () => (await browser.pages()).filter((page) => page.url().startsWith('http'));
  async function use(selector: string, act) {
    const [page] = await tabs();
    await act(page.locator(selector).setTimeout(40_000)).catch(async (cause) => {
      const text = await page.evaluate(() => document.body.textContent);
      throw new Error(`could not use ${selector} on a page that reads:\n${text}`, { cause });
    });
  }

  return {
    async open(url: string) {
      await (await browser.newPage()).goto(url, { timeout: 60_000 });
    },
    tabs,
    click: (label: string) => use(`::-p-xpath(//button[normalize-space()="${label}"])`, (button) => button.click()),
    fill: (selector: string, text: string) => use(selector, (field) => field.fill(text)),
    forgetSubscriptions: socket.forget,
    async stop() {
      await browser.close();
      socket.stop();
    },
  };
}
