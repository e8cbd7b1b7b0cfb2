// Journals, their runs and their leases, in SQL that both databases understand.
//
// Every change starts by updating the journal's row, which orders it against all others. A journal's `term` counts
// its holders: a run that was left `running` in an earlier term, or under a lease that has lapsed, is interrupted.
// Texts are stored as JSON strings, so that any text fits.
import { ENDED_STATUSES, type Lifetimes } from './options.js'
import { concatBytes } from './records.js'
import { digest, idIn, SWEEP_BATCH } from './sql-schema.js'
import { commaList, sql, type Row, type Sql, type SqlDatabase } from './sql.js'
import type { JournalCommit, RunQuery, RunStatus, StoredJournal, StoredRun, StoreScope } from './store.js'

const journalOfRun = (runKey: Uint8Array) => sql`(SELECT journal FROM codemode_runs WHERE id = ${runKey})`
const insertChunk = (bytes: Uint8Array) =>
  bytes.length === 0 ? [] : [sql`INSERT INTO codemode_chunks SELECT id, commits, ${bytes} FROM head`]

const toRun = (row: Row, conversation: string): StoredRun => ({
  runId: JSON.parse(row.run_id as string),
  journalId: JSON.parse(row.journal_id as string),
  conversation,
  status: row.status as RunStatus,
  createdAt: Number(row.created_at),
  updatedAt: Number(row.updated_at),
})

export class SqlJournals {
  private readonly now: Sql
  /** In these three, `j` is the journal and `r` the run. */
  private readonly isAlive: Sql
  private readonly status: Sql
  private readonly runColumns: Sql

  constructor(
    private readonly database: SqlDatabase,
    private readonly lifetimes: Lifetimes,
  ) {
    const now = (this.now = database.dialect.now)
    this.isAlive = sql`(j.kept_until > ${now} OR j.lease_until > ${now})`
    this.status = sql`CASE WHEN r.status = 'running' AND (r.term < j.term OR j.lease_until <= ${now})
      THEN 'interrupted' ELSE r.status END`
    this.runColumns = sql`r.run_id, j.journal_id, ${this.status} AS status, r.created_at, r.updated_at`
  }

  async acquire(
    scope: StoreScope,
    runId: string,
    lease: string,
  ): Promise<StoredJournal | 'busy' | undefined> {
    const holder = digest(lease)
    const taken = await this.database.write(sql`
      UPDATE codemode_journals AS j
      SET term = CASE WHEN lease = ${holder} THEN term ELSE term + 1 END,
        lease = ${holder}, lease_until = ${this.now} + ${this.lifetimes.leaseMs}
      WHERE id = ${journalOfRun(idIn(scope, runId))} AND ${this.isAlive}
        AND (lease_until <= ${this.now} OR lease = ${holder})
      RETURNING id`)
    if (taken) return this.read(scope, runId)
    return (await this.hasRun(scope, runId)) ? 'busy' : undefined
  }

  async commit(commit: JournalCommit): Promise<boolean> {
    if (await this.tryCommit(commit)) return true
    if (!commit.create && commit.runs.every((run) => run.callKey === undefined)) return false
    await this.removeExpiredRivals(commit)
    return this.tryCommit(commit)
  }

  async append(scope: StoreScope, journalId: string, bytes: Uint8Array): Promise<void> {
    const head = sql`UPDATE codemode_journals AS j SET commits = commits + 1
      WHERE id = ${idIn(scope, journalId)} AND ${this.isAlive} RETURNING id, commits`
    await this.database.write(head, insertChunk(bytes))
  }

  async read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined> {
    const rows = await this.database.read(sql`
      SELECT ${this.runColumns}, c.bytes
      FROM codemode_runs r JOIN codemode_journals j ON j.id = r.journal
        LEFT JOIN codemode_chunks c ON c.journal = j.id
      WHERE r.id = ${idIn(scope, runId)} AND ${this.isAlive} ORDER BY c.ordinal`)
    const chunks = rows.flatMap((row) => (row.bytes ? [row.bytes as Uint8Array] : []))
    return rows[0] && { run: toRun(rows[0], scope.conversation), bytes: concatBytes(chunks) }
  }

  async list({ tool, conversation, status, callKey, limit }: RunQuery): Promise<StoredRun[]> {
    let wanted =
      conversation === undefined
        ? sql`r.tool = ${digest(tool)}`
        : sql`r.scope = ${idIn({ tool, conversation })}`
    if (callKey !== undefined) wanted = sql`${wanted} AND r.call_key = ${digest(callKey)}`
    if (status !== undefined) {
      const stored = status === 'interrupted' ? 'running' : status
      wanted = sql`${wanted} AND r.status = ${stored} AND ${this.status} = ${status}`
    }
    const rows = await this.database.read(sql`
      SELECT ${this.runColumns}, j.conversation FROM codemode_runs r JOIN codemode_journals j ON j.id = r.journal
      WHERE ${wanted} AND ${this.isAlive} ORDER BY r.ordinal DESC LIMIT ${Math.min(limit, Number.MAX_SAFE_INTEGER)}`)
    return rows.map((row) => toRun(row, JSON.parse(row.conversation as string)))
  }

  async delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'> {
    const runKey = idIn(scope, runId)
    const [run] = await this.database.read(sql`SELECT journal FROM codemode_runs WHERE id = ${runKey}`)
    if (!run) return false
    const journal = run.journal as Uint8Array
    // The lease is cleared because a holder that wakes up would otherwise bring the run back.
    const deleted = await this.database.write(
      sql`UPDATE codemode_journals AS j SET lease = NULL
        WHERE id = ${journal} AND ${this.isAlive} AND lease_until <= ${this.now} RETURNING id`,
      [sql`DELETE FROM codemode_runs WHERE id = ${runKey} AND journal IN (SELECT id FROM head)`],
    )
    if (!deleted) return (await this.hasRun(scope, runId)) && 'busy'
    await this.database.write(sql`DELETE FROM codemode_journals WHERE id = ${journal}
      AND NOT EXISTS (SELECT 1 FROM codemode_runs WHERE journal = ${journal}) RETURNING id`)
    return true
  }

  /** Removes some expired journals. False when there were none. */
  sweep(): Promise<boolean> {
    return this.database.write(sql`DELETE FROM codemode_journals WHERE id IN (
      SELECT id FROM codemode_journals j WHERE NOT ${this.isAlive}
      LIMIT ${SWEEP_BATCH} ${this.database.dialect.skipLocked}) RETURNING id`)
  }

  private async hasRun(scope: StoreScope, runId: string): Promise<boolean> {
    const rows = await this.database.read(
      sql`SELECT 1 FROM codemode_journals j WHERE id = ${journalOfRun(idIn(scope, runId))} AND ${this.isAlive}`,
    )
    return rows.length > 0
  }

  private async tryCommit(commit: JournalCommit): Promise<boolean> {
    try {
      return await this.database.write(this.holdJournal(commit), [
        ...insertChunk(commit.bytes),
        ...this.putRuns(commit),
      ])
    } catch (error) {
      if (this.database.isDuplicate(error)) return false
      throw error
    }
  }

  /** Changes the journal's row if the lease holds. Most commits touch no indexed column, which is cheaper. */
  private holdJournal(commit: JournalCommit): Sql {
    const { scope, journalId, lease, create, runs, release } = commit
    const id = idIn(scope, journalId)
    const holder = digest(lease)
    const nextHolder = release ? sql`NULL` : holder
    const leaseUntil = release ? sql`0` : sql`${this.now} + ${this.lifetimes.leaseMs}`
    const keptUntil = create || runs.length > 0 ? this.keptUntil(id, commit) : undefined
    const update = sql`SET lease = ${nextHolder}, lease_until = ${leaseUntil}, commits = j.commits + 1
      ${keptUntil ? sql`, kept_until = ${keptUntil}` : sql``}
      WHERE j.id = ${id} AND j.lease = ${holder} AND ${this.isAlive} RETURNING id, term, commits`
    if (!create || !keptUntil) return sql`UPDATE codemode_journals AS j ${update}`
    return sql`INSERT INTO codemode_journals AS j
      VALUES (${id}, ${JSON.stringify(journalId)}, ${JSON.stringify(scope.conversation)}, ${nextHolder},
        ${leaseUntil}, 1, 1, ${keptUntil})
      ON CONFLICT (id) DO UPDATE ${update}`
  }

  /** A journal is kept for longer while any of its runs has not ended. */
  private keptUntil(journal: Uint8Array, { scope, runs }: JournalCommit): Sql {
    const { keepEndedMs, keepPausedMs } = this.lifetimes
    if (runs.some((run) => !ENDED_STATUSES.includes(run.status))) return sql`${this.now} + ${keepPausedMs}`
    const changed = runs.map((run) => idIn(scope, run.runId))
    return sql`${this.now} + CASE WHEN EXISTS (
      SELECT 1 FROM codemode_runs r WHERE r.journal = ${journal} AND r.status NOT IN (${commaList([...ENDED_STATUSES])})
        ${changed.length > 0 ? sql`AND r.id NOT IN (${commaList(changed)})` : sql``}
      ) THEN ${keepPausedMs} ELSE ${keepEndedMs} END`
  }

  private putRuns({ scope, runs }: JournalCommit): Sql[] {
    if (runs.length === 0) return []
    const rows = runs.map(({ runId, status, callKey }) => {
      const call =
        callKey === undefined ? sql`CAST(NULL AS ${this.database.dialect.bytesType})` : digest(callKey)
      return sql`(${idIn(scope, runId)}, ${call}, ${JSON.stringify(runId)}, ${status})`
    })
    // Without a WHERE, SQLite would read ON CONFLICT as part of a join.
    return [
      sql`INSERT INTO codemode_runs AS r (id, call_key, run_id, status, journal, tool, scope, term, created_at, updated_at)
        SELECT given.*, head.id, ${digest(scope.tool)}, ${idIn(scope)}, head.term, ${this.now}, ${this.now}
        FROM head, (VALUES ${commaList(rows)}) AS given WHERE true
        ON CONFLICT (id) DO UPDATE SET status = excluded.status, term = excluded.term,
          updated_at = excluded.updated_at, call_key = coalesce(r.call_key, excluded.call_key)`,
    ]
  }

  /** A journal that has expired, and is not yet swept, must not keep its id or its call keys from others. */
  private async removeExpiredRivals({ scope, journalId, runs }: JournalCommit): Promise<void> {
    const rivals = runs.flatMap(({ callKey }) =>
      callKey === undefined
        ? []
        : sql`(SELECT journal FROM codemode_runs WHERE call_key = ${digest(callKey)} AND scope = ${idIn(scope)})`,
    )
    await this.database.write(sql`DELETE FROM codemode_journals AS j
      WHERE id IN (${commaList([idIn(scope, journalId), ...rivals])}) AND NOT ${this.isAlive} RETURNING id`)
  }
}
