import { onTestFinished } from 'vitest';

/** Follows `GET /api/stream`, gathering its frames until it ends or the test does. */
export async function followStream(url: string, headers: Record<string, string>) {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const response = await fetch(`${url}/api/stream`, { headers, signal: abort.signal });
  const frames = [];
  const ended = (async () => {
    let rest = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const blocks = (rest + text).split('\n\n');
      rest = blocks.pop();
      for (const block of blocks) {
        const field = (name) => new RegExp(`^${name}: (.*)$`, 'm').exec(block)?.[1];
        if (field('data'))
          frames.push({ id: field('id'), name: field('event') ?? 'event', data: JSON.parse(field('data')) });
      }
    }
  })().catch(() => {});
  return {
    response,
    frames,
    ended,
    events: () => frames.filter(({ name }) => name === 'event').map(({ data }) => data),
    close: () => abort.abort(),
  };
}
