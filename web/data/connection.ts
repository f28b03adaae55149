import { signal } from '@preact/signals';

/** Whether the hub answers. While it does not, nothing is queued: controls that would change it are disabled. */
export const online = signal(true);

/** False from the moment that the hub refuses this browser's cookie. */
export const paired = signal(true);
