// Journals, their runs and their leases, in SQL that both databases understand.
//
// Every change starts by updating the journal's row, which orders it against all others. A journal's `term` counts
// its holders: a run that was left `running` in an earlier term, or under a lease that has lapsed, is interrupted.
import { ENDED_STATUSES, keepMsFor, type Lifetimes } from './options.js'
import { concatBytes } from './records.js'
import { isAlive, listRuns, putRuns, runColumns, toRun } from './sql-runs.js'
import { digest, idIn, SWEEP_BATCH } from './sql-schema.js'
import { changeWakeUps } from './sql-wake-ups.js'
import { commaList, sql, toJson, type Sql, type SqlDatabase } from './sql.js'
import type {
  JournalCommit,
  RunQuery,
  RunStatus,
  StoredJournal,
  StoredRun,
  StoreScope,
  WakeUp,
} from './store.js'

const journalOfRun = (runKey: Uint8Array) => sql`(SELECT journal FROM codemode_runs WHERE id = ${runKey})`
const insertChunk = (bytes: Uint8Array) =>
  bytes.length === 0 ? [] : [sql`INSERT INTO codemode_chunks SELECT id, commits, ${bytes} FROM head`]

export class SqlJournals {
  private readonly now: Sql
  /** Of the journal `j`. */
  private readonly isAlive: Sql
  private readonly hasExpired: Sql

  constructor(
    private readonly database: SqlDatabase,
    private readonly lifetimes: Lifetimes,
  ) {
    const now = (this.now = database.dialect.now)
    this.isAlive = isAlive(database.dialect)
    // Spelt out, since SQLite uses no index for a negation.
    this.hasExpired = sql`j.kept_until <= ${now} AND j.lease_until <= ${now}`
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

  async append(scope: StoreScope, journalId: string, bytes: Uint8Array, wakeUps?: WakeUp[]): Promise<void> {
    const head = sql`UPDATE codemode_journals AS j SET commits = commits + 1
      WHERE id = ${idIn(scope, journalId)} AND ${this.isAlive} RETURNING id, commits`
    await this.database.write(head, [...insertChunk(bytes), ...changeWakeUps(scope, wakeUps)])
  }

  async read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined> {
    const rows = await this.database.read(sql`
      SELECT ${runColumns(this.database.dialect)}, c.bytes
      FROM codemode_runs r JOIN codemode_journals j ON j.id = r.journal
        LEFT JOIN codemode_chunks c ON c.journal = j.id
      WHERE r.id = ${idIn(scope, runId)} AND ${this.isAlive} ORDER BY c.ordinal`)
    const chunks = rows.flatMap((row) => (row.bytes ? [row.bytes as Uint8Array] : []))
    return rows[0] && { run: toRun(rows[0]), bytes: concatBytes(chunks) }
  }

  async list(query: RunQuery): Promise<StoredRun[]> {
    return (await this.database.read(listRuns(this.database.dialect, query))).map(toRun)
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

  async erase(scope: StoreScope): Promise<void> {
    const removeSome = sql`DELETE FROM codemode_journals WHERE id IN (
      SELECT journal FROM codemode_runs WHERE scope = ${idIn(scope)} LIMIT ${SWEEP_BATCH}) RETURNING id`
    const anyLeft = sql`SELECT 1 FROM codemode_runs WHERE scope = ${idIn(scope)} LIMIT 1`
    // A batch that another host has just removed changes nothing, so only a fresh look can tell.
    while ((await this.database.read(anyLeft)).length > 0) await this.database.write(removeSome)
  }

  /** Removes some expired journals. False when there were none. */
  sweep(): Promise<boolean> {
    return this.database.write(sql`DELETE FROM codemode_journals WHERE id IN (
      SELECT id FROM codemode_journals j WHERE ${this.hasExpired}
      ORDER BY j.kept_until LIMIT ${SWEEP_BATCH} ${this.database.dialect.skipLocked}) RETURNING id`)
  }

  private async hasRun(scope: StoreScope, runId: string): Promise<boolean> {
    const rows = await this.database.read(
      sql`SELECT 1 FROM codemode_journals j WHERE id = ${journalOfRun(idIn(scope, runId))} AND ${this.isAlive}`,
    )
    return rows.length > 0
  }

  private async tryCommit(commit: JournalCommit): Promise<boolean> {
    const { scope, bytes, runs, wakeUps, removeWakeUps } = commit
    try {
      return await this.database.write(this.holdJournal(commit), [
        ...insertChunk(bytes),
        ...putRuns(this.database.dialect, scope, runs),
        ...changeWakeUps(scope, wakeUps, removeWakeUps),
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
      VALUES (${id}, ${toJson(journalId)}, ${toJson(scope.conversation)}, ${nextHolder},
        ${leaseUntil}, 1, 1, ${keptUntil})
      ON CONFLICT (id) DO UPDATE ${update}`
  }

  /** By the statuses that this commit sets, and those of the journal's other runs. */
  private keptUntil(journal: Uint8Array, { scope, runs }: JournalCommit): Sql {
    const keepMsWith = (...others: RunStatus[]) =>
      keepMsFor(this.lifetimes, [...runs.map((run) => run.status), ...others])
    const changed = runs.map((run) => idIn(scope, run.runId))
    return sql`${this.now} + coalesce((
      SELECT max(CASE WHEN r.status = 'waiting' THEN ${keepMsWith('waiting')} ELSE ${keepMsWith('paused')} END)
      FROM codemode_runs r WHERE r.journal = ${journal} AND r.status NOT IN (${commaList([...ENDED_STATUSES])})
        ${changed.length > 0 ? sql`AND r.id NOT IN (${commaList(changed)})` : sql``}
      ), ${keepMsWith()})`
  }

  /** A journal that has expired, and is not yet swept, must not keep its id or its call keys from others. */
  private async removeExpiredRivals({ scope, journalId, runs }: JournalCommit): Promise<void> {
    const rivals = runs.flatMap(({ callKey }) =>
      callKey === undefined
        ? []
        : sql`(SELECT journal FROM codemode_runs WHERE call_key = ${digest(callKey)} AND scope = ${idIn(scope)})`,
    )
    await this.database.write(sql`DELETE FROM codemode_journals AS j
      WHERE id IN (${commaList([idIn(scope, journalId), ...rivals])}) AND ${this.hasExpired} RETURNING id`)
  }
}
