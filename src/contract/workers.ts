import type { Identity } from './access.ts';

/** A request from an outbox that the hub refused, or a record of it that could not be read. */
export interface SetAsideItem {
  at: string;
  /** What it was, as in `publish ask_…` or `a damaged record`. */
  what: string;
  reason: string;
}

/**
 * An item of `GET /api/workers`, and the reply of `POST /api/workers` (`{name, ticket}`; 201, or 200 when the name
 * exists and its address was changed), `DELETE /api/workers/:name` and `DELETE /api/workers/:name/set-aside`.
 */
export interface Worker {
  id: string;
  name: string;
  /** `host:port`, where the hub reaches its sidecar. */
  address: string;
  online: boolean;
  addedAt: string;
  lastSeenAt: string;
  /** Requests in its outbox that the hub has not committed, when last seen. */
  queued: number;
  /** Its sidecar's version. */
  version: string;
  /** False when the sidecar speaks a protocol that this hub cannot serve; `problem` says which to upgrade. */
  compatible: boolean;
  /** Why it is offline. */
  problem?: string;
  /** Set when the address is a loopback one, which reaches only the hub's own machine. */
  warning?: string;
  /** The latest, newest first. */
  setAside: SetAsideItem[];
}

/** A sidecar's `GET /api/me`. */
export interface SidecarIdentity extends Identity {
  sidecar: { hubConnected: boolean; hubSeenAt?: string; queued: number; setAside: number };
}

export const workersPath = '/api/workers';
