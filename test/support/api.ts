/** Calls the API with one credential. Each call resolves to `{status, body, headers}`, whatever the status. */
export function apiClient(url: string, credential: Record<string, string> = {}) {
  async function call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(url + path, {
      method,
      headers: { ...credential, ...headers },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson && text ? JSON.parse(text) : text, headers: response.headers };
  }
  return {
    headers: credential,
    call,
    get: (path: string, headers?) => call('GET', path, undefined, headers),
    post: (path: string, body: unknown = {}, headers?) => call('POST', path, body, headers),
    patch: (path: string, body: unknown) => call('PATCH', path, body),
    delete: (path: string) => call('DELETE', path),
  };
}

export function bearer(url: string, token: string) {
  return apiClient(url, { authorization: `Bearer ${token}` });
}

/** The body of a reply that must be a success. */
export async function ok(reply) {
  const { status, body } = await reply;
  if (status >= 300) throw new Error(`the hub answered ${status}: ${JSON.stringify(body)}`);
  return body;
}
