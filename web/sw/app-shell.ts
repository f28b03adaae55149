import { matchPrecache, type PrecacheEntry, precache } from 'workbox-precaching';
import { appUrl, isAppPage } from './scope.ts';

declare const self: { __WB_MANIFEST: PrecacheEntry[] };

/** The build writes the list of the app's files here. */
const files = self.__WB_MANIFEST;
const fileUrls = new Set(files.map(({ url }) => appUrl(url)));
const reloadPatienceMs = 3000;

export function keepAppFiles(): void {
  precache(files);
}

/** A reload asks the network first: that is how a person gets to the login page of a proxy in front of the hub. */
async function page(request: Request): Promise<Response> {
  const saved = await matchPrecache('index.html');
  if (!saved) return fetch(request);
  if (request.cache !== 'no-cache' && request.cache !== 'reload') return saved;
  return new Promise((resolve) => {
    setTimeout(resolve, reloadPatienceMs, saved);
    fetch(request).then(
      (fresh) => resolve(fresh.status < 500 ? fresh : saved),
      () => resolve(saved),
    );
  });
}

/** Serves the app itself from the device. The API, files and frames are left to the browser, and never kept. */
export function serveAppFile(event: FetchEvent): void {
  const { request } = event;
  if (request.method !== 'GET') return;
  if (request.mode === 'navigate' && isAppPage(request.url)) event.respondWith(page(request));
  else if (fileUrls.has(request.url))
    event.respondWith(matchPrecache(request.url).then((file) => file ?? fetch(request)));
}
