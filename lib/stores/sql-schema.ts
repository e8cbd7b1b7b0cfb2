// The tables. What has been released is never edited: a change is a further migration.
import { createHash } from 'node:crypto'
import { joinNames } from './records.js'
import { sql, type Dialect, type Sql, type SqlDatabase } from './sql.js'
import type { StoreScope } from './store.js'

/** Names are looked up by digest, since an index can hold neither NUL nor a long text. */
export const digest = (...names: string[]): Uint8Array =>
  createHash('sha256')
    .update(joinNames(...names))
    .digest()

export const idIn = (scope: StoreScope, ...id: string[]) => digest(scope.tool, scope.conversation, ...id)

/** Expired rows go a few at a time, so that nobody waits long for a lock. */
export const SWEEP_BATCH = 50

/** The opening quote of a run's id and its first four characters. Part of schema 2. */
export const INDEXED_ID_START = sql`substr(run_id, 1, 5)`
export const INDEXED_ID_LENGTH = 5

/** Indexing a large table takes far longer than any request should. */
const MIGRATION_TIMEOUT_MS = 30 * 60_000

/** The statements that lead to version 1, to version 2, and so on. */
const MIGRATIONS: ((dialect: Dialect) => Sql[])[] = [
  ({ bytesType, serialKey }) => [
    sql`CREATE TABLE codemode_journals (
      id ${bytesType} NOT NULL PRIMARY KEY,
      journal_id text NOT NULL,
      conversation text NOT NULL,
      lease ${bytesType},
      lease_until bigint NOT NULL,
      term bigint NOT NULL,
      commits bigint NOT NULL,
      kept_until bigint NOT NULL)`,
    sql`CREATE INDEX codemode_journals_by_expiry ON codemode_journals (kept_until)`,
    sql`CREATE TABLE codemode_chunks (
      journal ${bytesType} NOT NULL REFERENCES codemode_journals ON DELETE CASCADE,
      ordinal bigint NOT NULL,
      bytes ${bytesType} NOT NULL,
      PRIMARY KEY (journal, ordinal))`,
    sql`CREATE TABLE codemode_runs (
      ordinal ${serialKey},
      id ${bytesType} NOT NULL UNIQUE,
      journal ${bytesType} NOT NULL REFERENCES codemode_journals ON DELETE CASCADE,
      tool ${bytesType} NOT NULL,
      scope ${bytesType} NOT NULL,
      call_key ${bytesType},
      run_id text NOT NULL,
      status text NOT NULL,
      term bigint NOT NULL,
      created_at bigint NOT NULL,
      updated_at bigint NOT NULL)`,
    sql`CREATE INDEX codemode_runs_by_journal ON codemode_runs (journal)`,
    sql`CREATE INDEX codemode_runs_by_scope ON codemode_runs (scope, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_status ON codemode_runs (tool, status, ordinal)`,
    sql`CREATE UNIQUE INDEX codemode_runs_by_call ON codemode_runs (call_key, scope) WHERE call_key IS NOT NULL`,
    sql`CREATE TABLE codemode_values (
      id ${bytesType} NOT NULL PRIMARY KEY,
      scope ${bytesType} NOT NULL,
      weight bigint NOT NULL,
      kept_until bigint NOT NULL,
      name text NOT NULL,
      bytes ${bytesType} NOT NULL)`,
    sql`CREATE INDEX codemode_values_by_scope ON codemode_values (scope)`,
    sql`CREATE INDEX codemode_values_by_expiry ON codemode_values (kept_until)`,
  ],
  ({ bytesType, serialKey, extendGrants }) => [
    sql`ALTER TABLE codemode_runs ADD COLUMN guards ${bytesType}`,
    sql`ALTER TABLE codemode_runs ADD COLUMN ledger_key text`,
    sql`ALTER TABLE codemode_runs ADD COLUMN summary text`,
    // A run that has not succeeded, nor any retry of it, guards its conversation. Its scope is that key's digest.
    sql`UPDATE codemode_runs AS r SET guards = r.scope, ledger_key = j.conversation FROM codemode_journals j
      WHERE j.id = r.journal AND j.conversation <> '""' AND r.status <> 'succeeded' AND NOT EXISTS (
        SELECT 1 FROM codemode_runs retry
        WHERE retry.journal = r.journal AND retry.ordinal > r.ordinal AND retry.status = 'succeeded')`,
    sql`DROP INDEX codemode_runs_by_scope`,
    sql`DROP INDEX codemode_runs_by_status`,
    // Only one begins with the tool and one with the scope, so that a planner without statistics cannot take the wrong one.
    sql`CREATE INDEX codemode_runs_by_tool ON codemode_runs (tool, created_at, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_scope ON codemode_runs (scope, created_at, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_status ON codemode_runs (status, tool, created_at, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_scope_status ON codemode_runs (status, scope, created_at, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_id_start ON codemode_runs (${INDEXED_ID_START}, tool, created_at, ordinal)`,
    sql`CREATE INDEX codemode_runs_by_guard ON codemode_runs (guards, created_at, ordinal) WHERE guards IS NOT NULL`,
    sql`CREATE TABLE codemode_wake_ups (
      id ${bytesType} NOT NULL PRIMARY KEY,
      tool ${bytesType} NOT NULL,
      scope ${bytesType} NOT NULL,
      conversation text NOT NULL,
      name text NOT NULL,
      at_ms bigint NOT NULL,
      payload text NOT NULL,
      token text NOT NULL,
      due_at bigint NOT NULL,
      attempts bigint NOT NULL)`,
    sql`CREATE INDEX codemode_wake_ups_by_scope ON codemode_wake_ups (scope)`,
    sql`CREATE INDEX codemode_wake_ups_by_time ON codemode_wake_ups (tool, due_at)`,
    sql`CREATE TABLE codemode_tickets (
      ordinal ${serialKey},
      token text NOT NULL UNIQUE,
      line ${bytesType} NOT NULL,
      kept_until bigint NOT NULL)`,
    sql`CREATE INDEX codemode_tickets_by_line ON codemode_tickets (line, ordinal)`,
    sql`CREATE INDEX codemode_tickets_by_expiry ON codemode_tickets (kept_until)`,
    ...extendGrants,
  ],
]

async function readVersion(database: SqlDatabase): Promise<number> {
  if ((await database.read(database.dialect.findSchemaTable)).length === 0) return 0
  const [row] = await database.read(sql`SELECT max(version) AS version FROM codemode_schema`)
  return Number(row?.version ?? 0)
}

/** Tables that are up to date are only read, so a host needs no right to create any. */
export async function migrate(database: SqlDatabase): Promise<void> {
  const found = await readVersion(database)
  if (found > MIGRATIONS.length) {
    throw new Error(
      `its tables have schema version ${found}, and this release of codemode-isolate reads up to version ` +
        `${MIGRATIONS.length}. Upgrade codemode-isolate.`,
    )
  }
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < found) continue
    try {
      await database.writeAlone(
        digest('codemode_schema'),
        [
          sql`CREATE TABLE IF NOT EXISTS codemode_schema (version bigint NOT NULL PRIMARY KEY)`,
          sql`INSERT INTO codemode_schema VALUES (${index + 1})`,
          ...migration(database.dialect),
        ],
        found === 0 ? undefined : MIGRATION_TIMEOUT_MS,
      )
    } catch (error) {
      // A duplicate version means that another host got there first.
      if (database.isDuplicate(error)) continue
      if (found === 0) throw error
      throw new Error(
        `its tables could not be brought from schema version ${index} to ${index + 1}, and are as they were. ` +
          `That takes one connection as their owner. ${(error as Error).message}`,
        { cause: error },
      )
    }
  }
}
