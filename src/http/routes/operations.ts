import type { Route } from '../route.ts';
import { backupRoute } from './backup.ts';
import { retentionRoutes } from './retention.ts';

export const operationRoutes: Route[] = [...retentionRoutes, backupRoute];
