import { ApiError } from '../contract/errors.ts';
import { deleteToken, insertToken, listTokens } from '../store/queries/access.ts';
import { type Actor, recordAudit } from '../store/queries/audit.ts';
import { releaseSessions } from '../store/queries/sessions.ts';
import type { TokenRow } from '../store/schema/access.ts';
import type { Store } from '../store/store.ts';
import { freeName } from './free-name.ts';
import { hashSecret, mintRowId, mintSecret } from './secrets.ts';

interface Wanted {
  name: string;
  read: boolean;
  /** Takes the next free name, where a taken one would be refused. */
  renameIfTaken?: boolean;
}

export function createToken(
  store: Store,
  actor: Actor,
  wanted: Wanted,
  now: number,
): Promise<{ row: TokenRow; token: string }> {
  // Clients made for ntfy tell a token from a password by this prefix.
  const token = mintSecret('tk_');
  return store.writer.write(async (tx) => {
    const name = freeName(wanted.name, await listTokens(tx.db), '-');
    if (name !== wanted.name && !wanted.renameIfTaken) {
      throw new ApiError('conflict', `a token named "${wanted.name}" exists: revoke it, or pick another name`, {
        path: 'name',
      });
    }
    const row = {
      id: mintRowId('tok_'),
      name,
      hash: hashSecret(token),
      read: wanted.read,
      createdAt: now,
      lastUsedAt: null,
    };
    await insertToken(tx, row);
    await recordAudit(tx, actor, {
      at: now,
      action: 'token.create',
      subject: name,
      detail: row.read ? 'may read' : undefined,
    });
    return { row, token };
  });
}

export function revokeToken(store: Store, actor: Actor, nameOrId: string, now: number): Promise<TokenRow> {
  return store.writer.write(async (tx) => {
    const token = await deleteToken(tx, nameOrId);
    if (!token)
      throw new ApiError('not_found', `no token is named "${nameOrId}"; \`notify token list\` shows the names`);
    await releaseSessions(tx, token.id);
    await recordAudit(tx, actor, { at: now, action: 'token.revoke', subject: token.name });
    return token;
  });
}
