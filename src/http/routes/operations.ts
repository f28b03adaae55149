import type { Route } from '../route.ts';

export const operationRoutes: Route[] = [];
