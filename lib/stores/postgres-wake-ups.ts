// Wake-ups on PostgreSQL. Each row has a pg-boss job, made in the same transaction, whose id is the row's token.
// pg-boss says when it is due, gives it to one host, and gives it out again if that host's heartbeat stops. A job holds
// nothing but the row's id, and one whose row has been replaced or erased is dropped when it comes due.
import type { JobInsert } from 'pg-boss'
import { newId } from '../base/ids.js'
import { loadPgBoss, PostgresBoss } from './postgres-boss.js'
import type { PostgresDatabase } from './postgres-database.js'
import { idIn } from './sql-schema.js'
import { clearKeys, insertWakeUps, isEmpty, SqlWakeUps, toClaim, type WakeUpChange } from './sql-wake-ups.js'
import { commaList, sql, type Sql } from './sql.js'
import type { StoreScope } from './store.js'
import type { Claim, Sequel } from './wake-up-listeners.js'

interface JobData {
  row: string
}

function jobFor(scope: StoreScope, key: string, token: string, dueAt: number): JobInsert<JobData> {
  return {
    id: token,
    data: { row: Buffer.from(idIn(scope, key)).toString('hex') },
    startAfter: new Date(dueAt),
  }
}

export class PostgresWakeUps extends SqlWakeUps<PostgresDatabase> {
  readonly pollMs = 250
  private readonly boss = new PostgresBoss(this.database, this.leaseMs)

  override check(): void {
    loadPgBoss()
  }

  override close(): Promise<void> {
    return this.boss.close()
  }

  async writeWith(change: WakeUpChange, head: Sql, followers?: Sql[]): Promise<boolean> {
    if (isEmpty(change)) return this.database.write(head, followers)
    const { scope, added } = change
    // A host without jobs may end a run, and needs no pg-boss for that.
    const queue = added.length > 0 || this.boss.isInUse ? await this.boss.queueOf(scope.tool) : undefined
    return this.database.transaction(async (db) => {
      if (!(await db.write(head, followers))) return false
      const oldTokens = (await db.run(clearKeys(change))).map((row) => row.token as string)
      for (const statement of insertWakeUps(change)) await db.run(statement)
      const jobs = added.map(({ key, token, atMs }) => jobFor(scope, key, token, atMs))
      if (oldTokens.length > 0) await queue?.boss.deleteJob(queue.name, oldTokens, { db })
      if (jobs.length > 0) await queue?.boss.insert(queue.name, jobs, { db })
      return true
    })
  }

  async claim(tool: string, count: number): Promise<Claim[]> {
    const { boss, name } = await this.boss.queueOf(tool)
    return this.database.transaction(async (db) => {
      const jobs = await boss.fetch<JobData>(name, { batchSize: count, db })
      if (jobs.length === 0) return []
      const ids = jobs.map(({ data }) => Buffer.from(data.row, 'hex'))
      const rows = await db.run(
        sql`SELECT * FROM codemode_wake_ups WHERE id IN (${commaList(ids)}) ORDER BY due_at`,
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

  async settle(claim: Claim, sequel: Sequel): Promise<void> {
    const { scope, key } = claim.wakeUp
    const { boss, name } = await this.boss.queueOf(scope.tool)
    const nextToken = newId()
    await this.database.transaction(async (db) => {
      const [row] = await db.run(this.settlement(claim, sequel, nextToken))
      await boss.deleteJob(name, claim.token, { db })
      if (row && sequel) await boss.insert(name, [jobFor(scope, key, nextToken, Number(row.due_at))], { db })
    })
  }
}
