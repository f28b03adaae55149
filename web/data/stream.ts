import type { Change } from '../../src/contract/inbox.ts';
import { hubUrl } from './api.ts';

/** The hub sends its first frame at once, so without it a proxy is holding the stream back. */
const firstFrameMs = 4000;
/** Two missed heartbeats. */
const silenceMs = 55_000;

/** Reads the feed until it breaks, goes silent or is stopped. Resolves to whether it never gave a frame. */
export function readStream(after: number, onChange: (change: Change) => void, stop: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const source = new EventSource(hubUrl(`/api/stream?after=${after}`));
    let mute = true;
    let timer = setTimeout(end, firstFrameMs);

    function end(): void {
      // EventSource would reconnect by itself, but cannot tell a revoked device from a lost connection.
      source.close();
      clearTimeout(timer);
      resolve(mute && !stop.aborted);
    }

    for (const type of ['ready', 'ping', 'message', 'session']) {
      source.addEventListener(type, ({ data, lastEventId }) => {
        mute = false;
        clearTimeout(timer);
        timer = setTimeout(end, silenceMs);
        if (type === 'message') onChange({ change: Number(lastEventId), event: JSON.parse(data) });
        if (type === 'session') onChange({ change: Number(lastEventId), session: JSON.parse(data) });
      });
    }
    source.addEventListener('error', end);
    stop.addEventListener('abort', end);
    if (stop.aborted) end();
  });
}
