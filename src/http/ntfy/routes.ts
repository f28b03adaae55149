import type { Route } from '../route.ts';

export const ntfyRoutes: Route[] = [];
