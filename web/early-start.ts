/**
 * Runs while the app itself is still downloading, and starts the requests of the page that a push opened. It is
 * served as a script of its own, since the content security policy allows none inline, so it can import nothing.
 */

// biome-ignore lint/correctness/noUnusedVariables: it adds to the global type
interface Window {
  /** A read that is already under way, for `api` to take over. */
  earlyRead?: { path: string; response: Promise<Response | undefined> };
}

{
  const query = new URLSearchParams(location.search);
  const id = query.get('ask') ?? query.get('form') ?? query.get('event');
  if (id) {
    const path = `/api/events/${encodeURIComponent(id)}`;
    const response = fetch(`.${path}`, { signal: AbortSignal.timeout(20_000) })
      // Read whole now, or the time limit could end it while it waits for the app.
      .then(async (reply) => new Response(await reply.arrayBuffer(), { status: reply.status }))
      .catch(() => undefined);
    window.earlyRead = { path, response };
  }

  const formFiles = query.has('form') ? document.currentScript?.dataset.formFiles?.split(' ') : undefined;
  for (const href of formFiles ?? []) {
    const kind = href.endsWith('.css') ? { rel: 'preload', as: 'style' } : { rel: 'modulepreload' };
    document.head.append(Object.assign(document.createElement('link'), kind, { crossOrigin: '', href }));
  }
}
