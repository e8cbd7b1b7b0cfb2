// Nothing here outlives a transaction (no named statement, session lock or setting), so a pooler may sit in between.
import type { PostgresClient, PostgresConnections } from './postgres-connections.js'
import { commaList, Sql, sql, type Dialect, type Row, type SqlDatabase, type SqlValue } from './sql.js'

const UNIQUE_VIOLATION = '23505'
/** A serialization failure or a deadlock. Nothing was changed, so the request can be sent again. */
const ROLLED_BACK = ['40001', '40P01']
const MAX_ATTEMPTS = 10

/** For this transaction only. Any setting but `off` waits for the disk, and stays as it is. */
const WAIT_FOR_DISK = sql`CASE current_setting('synchronous_commit')
  WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

const codeOf = (error: unknown) => (error as { code?: string }).code ?? ''
const placeholder = (value: SqlValue, position: number) =>
  `$${position}::${typeof value === 'string' ? 'text' : typeof value === 'number' ? 'bigint' : 'bytea'}`

async function run(client: PostgresClient, query: Sql): Promise<Row[]> {
  const { text, values } = query.render(placeholder)
  return (await client.query(text, values)).rows
}

export class PostgresDatabase implements SqlDatabase {
  readonly dialect: Dialect = {
    now: sql`(date_part('epoch', statement_timestamp()) * 1000)::bigint`,
    bytesType: sql`bytea`,
    serialKey: sql`bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY`,
    findSchemaTable: sql`SELECT 1 WHERE to_regclass('codemode_schema') IS NOT NULL`,
    skipLocked: sql`FOR UPDATE SKIP LOCKED`,
  }

  constructor(
    private readonly connections: PostgresConnections,
    private readonly timeoutMs: number,
  ) {}

  read(query: Sql): Promise<Row[]> {
    return this.request((client) => run(client, query))
  }

  /** One statement, and so one round trip. */
  async write(head: Sql, followers: Sql[] = []): Promise<boolean> {
    const steps = followers.map((follower, index) => new Sql([`follower_${index} AS (`, ')'], [follower]))
    const statement = sql`WITH ${commaList([sql`head AS (${head})`, ...steps])} SELECT ${WAIT_FOR_DISK} FROM head`
    return (await this.request((client) => run(client, statement))).length > 0
  }

  writeAlone(lock: Uint8Array, statements: Sql[]): Promise<Row[]> {
    const lockNumber = Buffer.from(lock).readIntBE(0, 6)
    return this.request(async (client) => {
      // Each statement must see what the lock's last holder did, whatever the database's default is.
      await client.query('BEGIN ISOLATION LEVEL READ COMMITTED')
      // A host that is stopped half-way must not keep the lock for ever.
      await run(
        client,
        sql`SELECT set_config('idle_in_transaction_session_timeout', ${String(this.timeoutMs)}, true),
          ${WAIT_FOR_DISK}, pg_advisory_xact_lock(${lockNumber})`,
      )
      let rows: Row[] = []
      for (const statement of statements) rows = await run(client, statement)
      await client.query('COMMIT')
      return rows
    })
  }

  isDuplicate(error: unknown): boolean {
    return codeOf(error) === UNIQUE_VIOLATION
  }

  /** When every address of a host refuses, Node gives an error with a code and no message. */
  explain(error: Error): string {
    return error.message || `cannot connect (${codeOf(error)})`
  }

  close(): Promise<void> {
    return this.connections.close()
  }

  private async request(work: (client: PostgresClient) => Promise<Row[]>): Promise<Row[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.connections.use(work)
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !ROLLED_BACK.includes(codeOf(error))) throw error
      }
    }
  }
}
