import { computed, signal } from '@preact/signals';

let skewMs = 0;

/** The hub's time, each second. Deadlines are the hub's, and a phone's own clock may be minutes off. */
export const now = signal(Date.now());

/** The same, every quarter of a minute, for what shows no seconds. */
export const coarseNow = computed(() => Math.ceil(now.value / 15_000) * 15_000);

export function tick(): void {
  now.value = Date.now() + skewMs;
}

export function setHubTime(hubNow: string): void {
  skewMs = Date.parse(hubNow) - Date.now();
  tick();
}
