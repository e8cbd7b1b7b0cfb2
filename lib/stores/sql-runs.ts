// The rows of runs: how they are written, listed and read back. In these statements `r` is a run and `j` its journal.
import { ENDED_STATUSES } from './options.js'
import { cursorOf, readCursor } from './records.js'
import { digest, idIn, INDEXED_ID_LENGTH, INDEXED_ID_START } from './sql-schema.js'
import { commaList, fromJson, joined, sql, toJson, type Dialect, type Row, type Sql } from './sql.js'
import type { RunChange, RunQuery, RunStatus, StoredRun, StoreScope } from './store.js'

export const isAlive = ({ now }: Dialect) => sql`(j.kept_until > ${now} OR j.lease_until > ${now})`

const statusOf = ({ now }: Dialect) => sql`CASE
  WHEN r.status = 'running' AND (r.term < j.term OR j.lease_until <= ${now}) THEN 'interrupted' ELSE r.status END`

export const runColumns = (dialect: Dialect) => sql`r.run_id, j.journal_id, j.conversation,
  ${statusOf(dialect)} AS status, r.created_at, r.updated_at, r.ledger_key, r.summary`

export function toRun(row: Row): StoredRun {
  const createdAt = Number(row.created_at)
  const guards = fromJson<string | null>(row.ledger_key ?? 'null')
  return {
    runId: fromJson(row.run_id),
    journalId: fromJson(row.journal_id),
    conversation: fromJson(row.conversation),
    status: row.status as RunStatus,
    createdAt,
    updatedAt: Number(row.updated_at),
    ...(guards !== null && { guards }),
    ...(row.summary !== null && { summary: fromJson<StoredRun['summary']>(row.summary) }),
    ...(row.ordinal !== undefined && { cursor: cursorOf({ time: createdAt, ordinal: Number(row.ordinal) }) }),
  }
}

/** Follows a change of the journal's row, which it sees as `head`. NULL keeps what a row has; JSON's null clears it. */
export function putRuns({ now, bytesType }: Dialect, scope: StoreScope, changes: RunChange[]): Sql[] {
  if (changes.length === 0) return []
  const digestOrNull = (text: string | null | undefined, ...within: string[]) =>
    typeof text === 'string' ? digest(...within, text) : sql`CAST(NULL AS ${bytesType})`
  const jsonOrNull = (value: unknown) => (value === undefined ? sql`CAST(NULL AS text)` : toJson(value))
  const rows = changes.map(
    ({ runId, status, callKey, guards, summary }) => sql`(${idIn(scope, runId)}, ${toJson(runId)}, ${status},
      ${digestOrNull(callKey)}, ${digestOrNull(guards, scope.tool)}, ${jsonOrNull(guards)}, ${jsonOrNull(summary)})`,
  )
  // Without a WHERE, SQLite would read ON CONFLICT as part of a join.
  return [
    sql`INSERT INTO codemode_runs AS r
        (id, run_id, status, call_key, guards, ledger_key, summary, journal, tool, scope, term, created_at, updated_at)
      SELECT given.*, head.id, ${digest(scope.tool)}, ${idIn(scope)}, head.term, ${now}, ${now}
      FROM head, (VALUES ${commaList(rows)}) AS given WHERE true
      ON CONFLICT (id) DO UPDATE SET status = excluded.status, term = excluded.term, updated_at = excluded.updated_at,
        call_key = coalesce(r.call_key, excluded.call_key), summary = coalesce(excluded.summary, r.summary),
        guards = CASE WHEN excluded.ledger_key IS NULL THEN r.guards ELSE excluded.guards END,
        ledger_key = coalesce(excluded.ledger_key, r.ledger_key)`,
  ]
}

/** The conditions that each have an index, the most selective first. There is at least one. */
function indexedConditions(query: RunQuery): Sql[] {
  const { tool, conversation, status, callKey, guards, runIdPrefix = '' } = query
  const ofTool = sql`r.tool = ${digest(tool)}`
  const owner = conversation === undefined ? ofTool : sql`r.scope = ${idIn({ tool, conversation })}`
  const idStart = toJson(runIdPrefix).slice(0, -1)
  return [
    callKey !== undefined && sql`r.call_key = ${digest(callKey)} AND ${owner}`,
    guards !== undefined && sql`r.guards = ${digest(tool, guards)}`,
    idStart.length >= INDEXED_ID_LENGTH &&
      sql`${ofTool} AND ${INDEXED_ID_START} = ${idStart.slice(0, INDEXED_ID_LENGTH)}`,
    status === undefined
      ? owner
      : sql`${owner} AND r.status = ${status === 'interrupted' ? 'running' : status}`,
  ].filter((condition) => condition !== false)
}

function otherConditions(dialect: Dialect, query: RunQuery): Sql[] {
  const { status, endedWithinMs = Infinity, since, before, runIdPrefix } = query
  const conditions = [isAlive(dialect)]
  if (status !== undefined) conditions.push(sql`${statusOf(dialect)} = ${status}`)
  if (since !== undefined) conditions.push(sql`r.created_at >= ${Math.ceil(since)}`)
  if (endedWithinMs !== Infinity) {
    conditions.push(sql`(r.status NOT IN (${commaList([...ENDED_STATUSES])})
      OR r.updated_at >= ${dialect.now} - ${Math.floor(endedWithinMs)})`)
  }
  if (before !== undefined) {
    const { time, ordinal } = readCursor(before)
    conditions.push(sql`(r.created_at, r.ordinal) < (${time}, ${ordinal})`)
  }
  if (runIdPrefix !== undefined) {
    const idStart = toJson(runIdPrefix).slice(0, -1)
    conditions.push(sql`substr(r.run_id, 1, length(${idStart})) = ${idStart}`)
  }
  return conditions
}

export function listRuns(dialect: Dialect, query: RunQuery): Sql {
  // SQLite has no statistics to choose an index by, so all but the best condition are put so that none fits.
  const indexed = indexedConditions(query).map((each, rank) =>
    rank === 0 ? each : sql`coalesce(${each}, false)`,
  )
  const conditions = joined(' AND ', [...indexed, ...otherConditions(dialect, query)])
  return sql`SELECT ${runColumns(dialect)}, r.ordinal FROM codemode_runs r JOIN codemode_journals j ON j.id = r.journal
    WHERE ${conditions} ORDER BY r.created_at DESC, r.ordinal DESC LIMIT ${Math.min(query.limit, Number.MAX_SAFE_INTEGER)}`
}
