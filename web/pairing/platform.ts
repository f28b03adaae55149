import { signal } from '@preact/signals';

const { userAgent, maxTouchPoints } = navigator;

// An iPad calls itself a Mac.
const appleHandheld =
  /iPhone|iPad/.exec(userAgent)?.[0] ?? (/Macintosh/.test(userAgent) && maxTouchPoints > 1 && 'iPad');

export const isAndroid = /Android/.test(userAgent);
export const isIos = Boolean(appleHandheld);
export const isInstalled = matchMedia('(display-mode: standalone)').matches;

/** Here there is no push, and the installed app will not share this tab's cookies. */
export const isIosTab = isIos && !isInstalled;

interface InstallPrompt extends Event {
  prompt(): Promise<unknown>;
}

/** Chromium's own install dialog, while it is on offer. */
export const installPrompt = signal<InstallPrompt>();
addEventListener('beforeinstallprompt', (event) => {
  installPrompt.value = event as InstallPrompt;
});

function firstNamed(names: Record<string, RegExp>): string | undefined {
  return Object.keys(names).find((name) => names[name]?.test(userAgent));
}

/** A name to start from, such as `iPhone` or `Firefox on Linux`. */
export function guessDeviceName(): string {
  if (appleHandheld) return isInstalled ? appleHandheld : `${appleHandheld} browser`;
  if (isAndroid) return /Mobile/.test(userAgent) ? 'Android phone' : 'Android tablet';
  const browser = firstNamed({ Edge: /Edg\//, Firefox: /Firefox/, Chrome: /Chrom/, Safari: /Safari/ }) ?? 'Browser';
  const system = firstNamed({ Mac: /Macintosh/, Windows: /Windows/, ChromeOS: /CrOS/, Linux: /Linux/ });
  return system ? `${browser} on ${system}` : browser;
}
