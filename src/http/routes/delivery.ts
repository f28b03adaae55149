import type { Route } from '../route.ts';
import { destinationRoutes } from './destinations.ts';
import { homeAssistantRoutes } from './home-assistant.ts';
import { policyRoutes } from './policy.ts';
import { pushRoutes } from './push.ts';

export const deliveryRoutes: Route[] = [...pushRoutes, ...destinationRoutes, ...homeAssistantRoutes, ...policyRoutes];
