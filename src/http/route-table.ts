import { ntfyRoutes } from './ntfy/routes.ts';
import type { Route } from './route.ts';
import { agentRouteList } from './routes/agent.ts';
import { answerRoute } from './routes/answer.ts';
import { backupRoute } from './routes/backup.ts';
import { destinationRoutes } from './routes/destinations.ts';
import { deviceRoutes } from './routes/devices.ts';
import { feedRoutes } from './routes/feed.ts';
import { fileRoutes } from './routes/files.ts';
import { homeAssistantRoutes } from './routes/home-assistant.ts';
import { hubRoutes } from './routes/hub.ts';
import { inboxRoutes } from './routes/inbox.ts';
import { operationRoutes } from './routes/operations.ts';
import { policyRoutes } from './routes/policy.ts';
import { pushRoutes } from './routes/push.ts';
import { retentionRoutes } from './routes/retention.ts';
import { tokenRoutes } from './routes/tokens.ts';
import { workerRoutes } from './routes/workers.ts';

/** The first match wins, so ntfy's routes, whose paths start with any topic, come last. */
export const routeTable: Route[] = [
  ...agentRouteList,
  answerRoute,
  ...inboxRoutes,
  ...feedRoutes,
  ...fileRoutes,
  ...deviceRoutes,
  ...tokenRoutes,
  ...pushRoutes,
  ...destinationRoutes,
  ...homeAssistantRoutes,
  ...policyRoutes,
  ...workerRoutes,
  ...hubRoutes,
  ...retentionRoutes,
  backupRoute,
  ...operationRoutes,
  ...ntfyRoutes,
];
