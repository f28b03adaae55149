// PGlite's own `query` parses, describes and plans on every call, in six trips into WebAssembly. This client for
// Drizzle runs a prepared statement in one.
import {
  type messages,
  type PGlite,
  protocol,
  type QueryOptions,
  type Results,
  type Transaction,
} from '@electric-sql/pglite';
import { statementNamer } from '../statement-names.ts';

type Querying = Pick<Transaction, 'query'>;

interface Prepared {
  name: string;
  parameterTypes: number[];
  fields: Results['fields'];
}

const { serialize } = protocol;

export function preparingClient(pg: PGlite): PGlite {
  const nameOf = statementNamer();
  const prepared = new Map<string, Prepared>();

  function exchange(...parts: Uint8Array[]): Promise<messages.BackendMessage[]> {
    return pg.runExclusive(() =>
      pg.execProtocolStream(Buffer.concat([...parts, serialize.sync()]), { syncToFs: false }),
    );
  }

  async function prepare(name: string, text: string): Promise<Prepared> {
    const replies = await exchange(serialize.parse({ name, text }), serialize.describe({ type: 'S', name }));
    const find = <Message>(kind: string): Message | undefined =>
      replies.find((reply) => reply.name === kind) as Message;
    const statement = {
      name,
      parameterTypes: find<messages.ParameterDescriptionMessage>('parameterDescription')?.dataTypeIDs ?? [],
      fields: find<messages.RowDescriptionMessage>('rowDescription')?.fields ?? [],
    };
    prepared.set(name, statement);
    return statement;
  }

  async function execute(
    { name, parameterTypes, fields }: Prepared,
    params: unknown[],
    options?: QueryOptions,
  ): Promise<Results<unknown>> {
    const values = params.map((param, at) =>
      param == null ? null : (pg.serializers[parameterTypes[at] ?? 0] ?? String)(param),
    );
    const parsers = fields.map(({ dataTypeID }) => options?.parsers?.[dataTypeID] ?? pg.parsers[dataTypeID]);
    const results: Results<unknown> = { rows: [], fields };
    for (const reply of await exchange(serialize.bind({ statement: name, values }), serialize.execute({}))) {
      if (reply.name === 'commandComplete') {
        results.affectedRows = Number(/\d+$/.exec((reply as messages.CommandCompleteMessage).text) ?? 0);
      } else if (reply.name === 'dataRow') {
        const row = (reply as messages.DataRowMessage).fields.map((text, at) => {
          const parse = parsers[at];
          return text === null || !parse ? text : parse(text, fields[at]?.dataTypeID ?? 0);
        });
        results.rows.push(
          options?.rowMode === 'array' ? row : Object.fromEntries(fields.map((field, at) => [field.name, row[at]])),
        );
      }
    }
    return results;
  }

  function queryingThrough(plain: Querying, alone: <Result>(run: () => Promise<Result>) => Promise<Result>): Querying {
    return {
      query<Row>(text: string, params: unknown[] = [], options?: QueryOptions) {
        const name = nameOf(text);
        if (!name) return plain.query<Row>(text, params, options);
        return alone(async () =>
          execute(prepared.get(name) ?? (await prepare(name, text)), params, options),
        ) as Promise<Results<Row>>;
      },
    };
  }

  const client: Querying & { transaction(run: (tx: Querying) => Promise<unknown>): Promise<unknown> } = {
    // Outside a transaction, a statement must wait for the one that is open.
    ...queryingThrough(pg, (run) => pg._runExclusiveTransaction(() => pg._checkReady().then(run))),
    transaction: (run) => pg.transaction((tx) => run(queryingThrough(tx, (inside) => inside()))),
  };
  // These two methods are all that Drizzle calls.
  return client as PGlite;
}
