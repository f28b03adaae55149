import { agentRoutes } from '../src/contract/agent-routes.ts';
import type { HubEvent, PublishRequest } from '../src/contract/event.ts';
import { mintId } from '../src/contract/ids.ts';
import { defaults } from '../src/contract/limits.ts';
import type { Client, RequestOptions } from './client.ts';
import type { Caller } from './session.ts';
import { UnreachableError } from './unreachable.ts';

export type Draft = PublishRequest & { id: string };

export interface Published {
  event: HubEvent;
  /** False for a repeat, and for a send that `dedupe` matched to an earlier one. */
  created: boolean;
}

/** Adds the id, the default title and who is calling. */
export function draftEvent(content: PublishRequest, { agent, project, host, session }: Caller): Draft {
  const { id = mintId(content.kind), kind, title, ...rest } = content;
  const defaultTitle = kind === 'form' ? undefined : (agent ?? defaults.title);
  return { id, kind, title: title || defaultTitle, ...rest, project, host, session };
}

/** Throws the `ApiError` that the hub would. It loads zod, so it stays off the usual path. */
export async function assertAcceptable(request: PublishRequest): Promise<void> {
  const { checkRequest } = await import('./check-request.ts');
  checkRequest(request);
}

/** Resolves once the event is on disk. A lost reply is made up for under the same id. */
export async function publish(client: Client, draft: Draft, options?: RequestOptions): Promise<Published> {
  const { status, body } = await client.request<HubEvent>('POST', agentRoutes.publish.path, {
    ...options,
    json: draft,
    repeatable: true,
  });
  return { event: body, created: status === 201 };
}

/** `publish` for an event that a user wrote: a fault in it is named even while the hub is away. */
export async function publishChecked(client: Client, draft: Draft, options?: RequestOptions): Promise<Published> {
  try {
    return await publish(client, draft, options);
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    await assertAcceptable(draft);
    if (error.mayHaveArrived)
      error.message += `\nIt may have been stored. Repeating it with the id ${draft.id} (--id) cannot store it twice.`;
    throw error;
  }
}
