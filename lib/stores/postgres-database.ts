// Every request is a transaction that sets its own timeout, so the server abandons what this host has given up on.
// Nothing outlives it (no named statement, session lock or setting), so a pooler may sit in between.
import { isRefusal, NoAnswerError, type Loan, type PostgresConnections } from './postgres-connections.js'
import { commaList, Sql, sql, type Dialect, type Row, type SqlDatabase, type SqlValue } from './sql.js'

const UNIQUE_VIOLATION = '23505'
/** Nothing was changed, so the request can be sent again. */
const DEADLOCK = '40P01'
const MAX_ATTEMPTS = 10
const MIN_UPKEEP_TIMEOUT_MS = 60_000

/** For this transaction only. Any setting but `off` waits for the disk, and stays as it is. */
const WAIT_FOR_DISK = sql`CASE current_setting('synchronous_commit')
  WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

const EXTEND_GRANTS = sql`DO $$ DECLARE given record; BEGIN
  FOR given IN SELECT (aclexplode(relacl)).* FROM pg_class WHERE oid = 'codemode_runs'::regclass LOOP
    EXECUTE format('GRANT %s ON codemode_wake_ups, codemode_tickets TO %s', given.privilege_type,
      CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
  END LOOP; END $$`

const codeOf = (error: unknown) => (error as { code?: string }).code ?? ''
const placeholder = (value: SqlValue, position: number) =>
  `$${position}::${typeof value === 'string' ? 'text' : typeof value === 'number' ? 'bigint' : 'bytea'}`

/**
 * Each statement must see what a lock's last holder did, whatever the database's default level is. A host that is
 * stopped half-way must not keep its locks for ever.
 */
const begin = ({ serverTimeoutMs }: Loan) =>
  `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${serverTimeoutMs}; ` +
  `SET LOCAL idle_in_transaction_session_timeout = ${serverTimeoutMs}`

function asOneStatement(head: Sql, followers: Sql[] = []): Sql {
  const steps = followers.map((follower, index) => new Sql([`follower_${index} AS (`, ')'], [follower]))
  return sql`WITH ${commaList([sql`head AS (${head})`, ...steps])} SELECT ${WAIT_FOR_DISK} FROM head`
}

class Transaction {
  constructor(private readonly loan: Loan) {}

  async run(query: Sql): Promise<Row[]> {
    const { text, values } = query.render(placeholder)
    return (await this.loan.send(text, values)).rows
  }

  /** What pg-boss asks of a database. */
  executeSql(text: string, values?: unknown[]): Promise<{ rows: Row[] }> {
    return this.loan.send(text, values)
  }
}

export class PostgresDatabase implements SqlDatabase {
  readonly dialect: Dialect = {
    now: sql`(date_part('epoch', statement_timestamp()) * 1000)::bigint`,
    bytesType: sql`bytea`,
    serialKey: sql`bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY`,
    // Tables in a later schema of the search_path are another deployment's.
    findSchemaTable: sql`SELECT 1 FROM pg_catalog.pg_tables
      WHERE schemaname = current_schema() AND tablename = 'codemode_schema'`,
    extendGrants: [EXTEND_GRANTS],
    skipLocked: sql`FOR UPDATE SKIP LOCKED`,
  }

  constructor(private readonly connections: PostgresConnections) {}

  async read(query: Sql): Promise<Row[]> {
    let wasSent = false
    try {
      return await this.request((loan) => ((wasSent = true), this.runInTurn(loan, [query])))
    } catch (error) {
      if (!wasSent || isRefusal(error) || error instanceof NoAnswerError) throw error
      // The connection was lost, and a read is safe to repeat.
      return this.request((loan) => this.runInTurn(loan, [query]))
    }
  }

  async write(head: Sql, followers?: Sql[]): Promise<boolean> {
    return (await this.request((loan) => this.runInTurn(loan, [asOneStatement(head, followers)]))).length > 0
  }

  writeAlone(lock: Uint8Array, statements: Sql[], timeoutMs?: number): Promise<Row[]> {
    const takeLock = sql`SELECT ${WAIT_FOR_DISK}, pg_advisory_xact_lock(${Buffer.from(lock).readIntBE(0, 6)})`
    return this.request((loan) => this.runInTurn(loan, [takeLock, ...statements]), timeoutMs)
  }

  /** For statements that depend on each other's answers. `work` may be run again after a deadlock. */
  transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    return this.request(async (loan) => {
      await loan.send(begin(loan))
      const result = await work(new Transaction(loan))
      await loan.send('COMMIT')
      return result
    })
  }

  /** For the set-up and upkeep of pg-boss, whose statements begin their own transactions. */
  maintain(text: string, values?: unknown[]): Promise<{ rows: Row[] }> {
    const timeoutMs = Math.max(this.connections.timeoutMs, MIN_UPKEEP_TIMEOUT_MS)
    return this.connections.use((loan) => loan.send(text, values), timeoutMs)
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

  /** One transaction, in one round trip if the connection is pipelined. Gives the last statement's rows. */
  private async runInTurn(loan: Loan, statements: Sql[]): Promise<Row[]> {
    const queries = [
      { text: begin(loan) },
      ...statements.map((each) => each.render(placeholder)),
      { text: 'COMMIT' },
    ]
    const answers = []
    for (const { text, values } of queries as { text: string; values?: SqlValue[] }[]) {
      const answer = loan.send(text, values)
      answers.push(answer)
      // After a statement that failed, the server takes COMMIT for ROLLBACK.
      if (!loan.isPipelined) await answer
    }
    return (await Promise.all(answers)).at(-2)!.rows
  }

  private async request<T>(work: (loan: Loan) => Promise<T>, timeoutMs?: number): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.connections.use(work, timeoutMs)
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || codeOf(error) !== DEADLOCK) throw error
      }
    }
  }
}
