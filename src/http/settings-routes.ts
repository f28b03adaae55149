import type * as z from 'zod';
import { changeSettings } from '../actions/change-settings.ts';
import type { Section } from '../store/settings.ts';
import { defineRoute, type Route } from './route.ts';

/** `GET` and `PATCH /api/settings/NAME` for one section. In a patch, null puts a default back. */
export function settingsRoutes(section: Section<object>, patch: z.ZodType<object>): Route[] {
  const path = `/api/settings/${section.name}`;
  return [
    defineRoute({
      method: 'GET',
      path,
      summary: `Read the ${section.name} settings`,
      who: ['device', 'admin'],
      handle: ({ hub }) => hub.store.settings.get(section),
    }),
    defineRoute({
      method: 'PATCH',
      path,
      summary: `Change the ${section.name} settings`,
      who: ['device', 'admin'],
      body: patch,
      handle: ({ hub, caller, body, now }) => changeSettings(hub.store, caller, section, body, now),
    }),
  ];
}
