// Wake-ups on SQLite. Each process that listens looks at the index of due times, and claims a row by putting its time
// off for a lease. So a wake-up costs no memory until it is due, and a dead process's rows come due by themselves.
import { newId } from '../base/ids.js'
import { digest, idIn } from './sql-schema.js'
import { SqlWakeUps, toClaim } from './sql-wake-ups.js'
import { sql } from './sql.js'
import type { Claim, FollowUp } from './wake-up-listeners.js'

export class SqliteWakeUps extends SqlWakeUps {
  readonly pollMs = 100

  async claim(tool: string, count: number): Promise<Claim[]> {
    const { now } = this.database.dialect
    const due = sql`SELECT id FROM codemode_wake_ups WHERE tool = ${digest(tool)} AND due_at <= ${now} ORDER BY due_at`
    // Most polls find nothing, and should not take the lock that writers need.
    if ((await this.database.read(sql`${due} LIMIT 1`)).length === 0) return []
    const rows = await this.database.writeAlone(digest(tool), [
      sql`UPDATE codemode_wake_ups SET due_at = ${now} + ${this.leaseMs}, attempts = attempts + 1, token = ${newId()}
        WHERE id IN (${due} LIMIT ${count}) RETURNING conversation, name, at_ms, payload, token, attempts`,
    ])
    return rows
      .map((row) => toClaim(tool, row, Number(row.attempts)))
      .sort((a, b) => a.wakeUp.atMs - b.wakeUp.atMs)
  }

  async renew(tool: string, claims: Claim[]): Promise<void> {
    const renewals = claims.map(
      ({
        wakeUp,
        token,
      }) => sql`UPDATE codemode_wake_ups SET due_at = ${this.database.dialect.now} + ${this.leaseMs}
        WHERE id = ${idIn(wakeUp.scope, wakeUp.key)} AND token = ${token}`,
    )
    await this.database.writeAlone(digest(tool), renewals)
  }

  async settle(claim: Claim, followUp: FollowUp): Promise<void> {
    await this.database.write(this.settlement(claim, followUp))
  }
}
