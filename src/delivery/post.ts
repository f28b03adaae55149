// The hub's one way of calling out: a POST with a deadline, which follows no redirect and keeps little of the reply.
import http from 'node:http';
import https from 'node:https';

export const postDeadlineMs = 10_000;
const keptReplyChars = 1024;

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** `failure` goes on a sentence that names the service. It never holds the URL, which is a secret. */
export type Posted = Reply | { failure: string };

export class Poster {
  // Idle sockets go before a NAT or a load balancer would silently forget them.
  readonly #plain = new http.Agent({ keepAlive: true, timeout: 30_000 });
  readonly #secure = new https.Agent({ keepAlive: true, timeout: 30_000 });

  post(address: string, headers: http.OutgoingHttpHeaders, body: string | Buffer): Promise<Posted> {
    const url = new URL(address);
    const [client, agent] = url.protocol === 'https:' ? [https, this.#secure] : [http, this.#plain];
    return new Promise((resolve) => {
      let reply: Reply | undefined;
      let failure = 'closed the connection';
      const request = client.request(url, { method: 'POST', headers, agent }, (response) => {
        const heard = { status: response.statusCode ?? 0, headers: response.headers, text: '' };
        reply = heard;
        response.setEncoding('utf8').on('data', (chunk: string) => {
          heard.text += chunk;
          if (heard.text.length > keptReplyChars) request.destroy();
        });
      });
      const deadline = setTimeout(() => request.destroy(new Error('timeout')), postDeadlineMs);
      request.on('error', ({ code }: NodeJS.ErrnoException) => {
        failure = code ? `could not be reached (${code})` : `did not answer within ${postDeadlineMs / 1000} s`;
      });
      request.on('close', () => {
        clearTimeout(deadline);
        resolve(reply ?? { failure });
      });
      request.end(body);
    });
  }

  /** Ends every call that is under way. */
  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}
