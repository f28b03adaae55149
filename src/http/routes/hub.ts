import * as z from 'zod';
import { generalSettings } from '../../actions/change-settings.ts';
import type { AuditEntry, Identity } from '../../contract/access.ts';
import { generalPatchSchema } from '../../contract/schemas/settings.ts';
import { version } from '../../contract/version.ts';
import { iso } from '../../live/present.ts';
import { listAudit } from '../../store/queries/audit.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { defineRoute, type Route } from '../route.ts';
import { settingsRoutes } from '../settings-routes.ts';

export const hubRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/api/me',
    summary: 'Tell whose credential this is',
    who: ['agent', 'device', 'admin'],
    handle({ hub, caller: { kind, id, name }, now }): Identity {
      return { kind, id, name, version, now: iso(now), publicUrl: hub.config.publicUrl };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/api/audit',
    summary: 'List the audit trail, newest first',
    who: ['admin', 'device'],
    query: z.object(pageQuery),
    async handle({ hub, query: { before, limit } }) {
      const rows = await listAudit(hub.store.db, before, limit + 1);
      return pageOf(
        rows,
        limit,
        ({ id }) => id,
        (row): AuditEntry => ({ ...row, at: iso(row.at), detail: row.detail ?? undefined }),
      );
    },
  }),
  ...settingsRoutes(generalSettings, generalPatchSchema),
];
