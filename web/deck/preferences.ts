import { storedChoice } from '../data/stored.ts';

export const undoChoicesMs = [5000, 8000, 15_000, 30_000] as const;
export const collapseChoicesMs = [8000, 15_000, 30_000, 'never'] as const;

export const undoWindowMs = storedChoice('undoWindow', undoChoicesMs, 8000);
/** How long a toast that needs you stays a card on a phone. */
export const collapseAfterMs = storedChoice('pinnedCollapse', collapseChoicesMs, 8000);
export const quietMode = storedChoice('quietMode', [true, false], false);
export const trayPinned = storedChoice('trayPinned', [true, false], false);
