// PGlite's own `query` parses, describes and plans on every call, in six trips into WebAssembly. This runs a statement
// that it has prepared in one.
import { type messages, type PGlite, protocol, types } from '@electric-sql/pglite';
import { statementNamer } from '../statement-names.ts';

export interface Statement {
  text: string;
  params: unknown[];
  /** Rows as arrays, and not as objects. */
  arrays: boolean;
}

export interface Outcome {
  rows: unknown[];
  /** As in `COMMIT` or `UPDATE 3`. */
  command?: string;
}

interface Prepared {
  name: string;
  parameterTypes: number[];
  fields: { name: string; dataTypeID: number }[];
}

const { serialize } = protocol;

/** Returns a function that runs one statement at a time. */
export function statementRunner(pg: PGlite): (statement: Statement) => Promise<Outcome> {
  const nameOf = statementNamer();
  const prepared = new Map<string, Prepared>();

  function exchange(...parts: Uint8Array[]): Promise<messages.BackendMessage[]> {
    return pg.execProtocolStream(Buffer.concat([...parts, serialize.sync()]), { syncToFs: false });
  }

  /** A statement without a name lasts until the next one. */
  async function prepare(name: string, text: string): Promise<Prepared> {
    const replies = await exchange(serialize.parse({ name, text }), serialize.describe({ type: 'S', name }));
    const find = <Message>(kind: string): Message | undefined =>
      replies.find((reply) => reply.name === kind) as Message;
    const statement = {
      name,
      parameterTypes: find<messages.ParameterDescriptionMessage>('parameterDescription')?.dataTypeIDs ?? [],
      fields: find<messages.RowDescriptionMessage>('rowDescription')?.fields ?? [],
    };
    if (name) prepared.set(name, statement);
    return statement;
  }

  /** Bytes and texts go as bytes: PGlite would spell the one out in hex, and encode the other a character at a time. */
  function encode(param: unknown, type: number): Uint8Array | string | null {
    if (param == null) return null;
    if (param instanceof Uint8Array) return param;
    const text = (pg.serializers[type] ?? String)(param);
    return type === types.TEXT ? Buffer.from(text) : text;
  }

  return async ({ text, params, arrays }) => {
    const name = nameOf(text) ?? '';
    const { parameterTypes, fields } = prepared.get(name) ?? (await prepare(name, text));
    const values = params.map((param, at) => encode(param, parameterTypes[at] ?? 0));
    const outcome: Outcome = { rows: [] };
    for (const reply of await exchange(serialize.bind({ statement: name, values }), serialize.execute({}))) {
      if (reply.name === 'commandComplete') outcome.command = (reply as messages.CommandCompleteMessage).text;
      if (reply.name !== 'dataRow') continue;
      const row = (reply as messages.DataRowMessage).fields.map((cell, at) => {
        const type = fields[at]?.dataTypeID ?? 0;
        const parse = pg.parsers[type];
        return cell === null || !parse ? cell : parse(cell, type);
      });
      outcome.rows.push(arrays ? row : Object.fromEntries(fields.map((field, at) => [field.name, row[at]])));
    }
    return outcome;
  };
}
