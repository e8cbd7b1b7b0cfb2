// Wake-ups on PostgreSQL. A row that has come due becomes a pg-boss job, whose id is the row's token. pg-boss gives it
// to one host, and gives it out again if that host's heartbeat stops.
//
// It gets no job sooner, because each of its fetches reads all of a queue's deferred jobs. A job holds nothing but its
// row's id, and one whose row has been replaced or erased is dropped.
import { loadPgBoss, PostgresBoss } from './postgres-boss.js'
import type { PostgresDatabase } from './postgres-database.js'
import { digest } from './sql-schema.js'
import { SqlWakeUps, toClaim } from './sql-wake-ups.js'
import { commaList, sql } from './sql.js'
import type { Claim, FollowUp } from './wake-up-listeners.js'

/** A row that is still there after this long is handed over again, which does nothing unless its job has been lost. */
const RECHECK_MS = 10 * 60_000

export class PostgresWakeUps extends SqlWakeUps<PostgresDatabase> {
  readonly pollMs = 250
  private readonly boss = new PostgresBoss(this.database, this.leaseMs)

  override check(): void {
    loadPgBoss()
  }

  override close(): Promise<void> {
    return this.boss.close()
  }

  async claim(tool: string, count: number): Promise<Claim[]> {
    const { boss, name } = await this.boss.queueOf(tool)
    const { now } = this.database.dialect
    return this.database.transaction(async (db) => {
      const due = await db.run(sql`UPDATE codemode_wake_ups SET due_at = ${now} + ${RECHECK_MS} WHERE id IN (
        SELECT id FROM codemode_wake_ups WHERE tool = ${digest(tool)} AND due_at <= ${now}
        ORDER BY due_at LIMIT ${count} FOR UPDATE SKIP LOCKED) RETURNING token, encode(id, 'hex') AS row`)
      const newJobs = due.map(({ token, row }) => ({ id: token as string, data: { row } }))
      if (newJobs.length > 0) await boss.insert(name, newJobs, { db })

      const jobs = await boss.fetch<{ row: string }>(name, { batchSize: count, db })
      if (jobs.length === 0) return []
      const ids = jobs.map(({ data }) => Buffer.from(data.row, 'hex'))
      const rows = await db.run(
        sql`SELECT * FROM codemode_wake_ups WHERE id IN (${commaList(ids)}) ORDER BY at_ms`,
      )
      const withoutRow = new Map(jobs.map((job) => [job.id, job]))
      const claims = rows.flatMap((row) => {
        const job = withoutRow.get(row.token as string)
        withoutRow.delete(row.token as string)
        return job ? toClaim(tool, row, Number(row.attempts) + job.retryCount + 1) : []
      })
      if (withoutRow.size > 0) await boss.deleteJob(name, [...withoutRow.keys()], { db })
      return claims
    })
  }

  async renew(tool: string, claims: Claim[]): Promise<void> {
    const { boss, name } = await this.boss.queueOf(tool)
    const tokens = claims.map(({ token }) => token)
    await this.database.transaction((db) => boss.touch(name, tokens, { db }))
  }

  async settle(claim: Claim, followUp: FollowUp): Promise<void> {
    const { boss, name } = await this.boss.queueOf(claim.wakeUp.scope.tool)
    await this.database.transaction(async (db) => {
      await db.run(this.settlement(claim, followUp))
      await boss.deleteJob(name, claim.token, { db })
    })
  }
}
