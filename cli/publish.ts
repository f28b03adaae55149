import { agentRoutes } from '../src/contract/agent-routes.ts';
import type { HubEvent, PublishRequest } from '../src/contract/event.ts';
import { mintId } from '../src/contract/ids.ts';
import { defaults } from '../src/contract/limits.ts';
import { transcriptFacts } from './agents/transcript-facts.ts';
import { type Client, isEvent, type RequestOptions } from './client.ts';
import type { LocalFile } from './files/upload.ts';
import type { Caller } from './session.ts';
import { UnreachableError } from './unreachable.ts';

/** Holds the file that a draft's `image` names. JSON leaves a symbol out, so the draft is still the request. */
export const imageFile = Symbol('imageFile');

export type Draft = PublishRequest & { id: string; [imageFile]?: LocalFile };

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

/** Adds what the session's transcript gives: the cost line, the session's title and, where sharing is on, the last message. */
export function withTranscript(draft: Draft, { cost: wantsCost = true } = {}): Draft {
  if (!draft.session) return draft;
  const { cost: line, title, shared } = transcriptFacts(draft.session.id);
  const cost = wantsCost ? line : undefined;
  return {
    ...draft,
    cost,
    shared: draft.kind === 'send' ? undefined : shared,
    session: { ...draft.session, title, cost },
  };
}

export function isImagePath(image: string | undefined): image is string {
  return image !== undefined && !/^[a-z][a-z\d+.-]+:\/\//i.test(image);
}

/** Reads an `image` that is a local path. `publish` uploads it. */
export async function withImageFile(draft: Draft): Promise<Draft> {
  if (!isImagePath(draft.image)) return draft;
  const { readLocalFile } = await import('./files/upload.ts');
  const file = readLocalFile('--image', draft.image, draft.id);
  return { ...draft, image: file.id, [imageFile]: file };
}

/** Throws the `ApiError` that the hub would. It loads zod, so it stays off the usual path. */
export async function assertAcceptable(request: PublishRequest): Promise<void> {
  const { checkRequest } = await import('./check-request.ts');
  checkRequest(request);
}

/** Resolves once the event is on disk. A lost reply is made up for under the same id. */
export async function publish(client: Client, draft: Draft, options?: RequestOptions): Promise<Published> {
  const file = draft[imageFile];
  if (file) await (await import('./files/upload.ts')).uploadFiles(client, [file]);
  const { status, body } = await client.request<HubEvent>('POST', agentRoutes.publish.path, {
    ...options,
    json: draft,
    repeatable: true,
    isExpected: isEvent,
  });
  return { event: body, created: status === 201 };
}

/**
 * `publish` for an event that a user wrote: a fault in it is named even while the hub is away. `ifUnsure` says what
 * to do when the reply was lost.
 */
export async function publishChecked(
  client: Client,
  draft: Draft,
  ifUnsure: string,
  options?: RequestOptions,
): Promise<Published> {
  try {
    return await publish(client, draft, options);
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    await assertAcceptable(draft);
    if (error.mayHaveArrived) error.message += `\nIt may have been stored. ${ifUnsure}`;
    throw error;
  }
}
