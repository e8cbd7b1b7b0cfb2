// The table of wake-ups, which both databases have. They differ in how a host comes to claim a row that is due.
import { newId } from '../base/ids.js'
import { digest, idIn } from './sql-schema.js'
import { commaList, fromJson, sql, toJson, type Row, type Sql, type SqlDatabase } from './sql.js'
import type { StoreScope, WakeUp } from './store.js'
import { readWakeUps, type Claim, type FollowUp, type WakeUpQueue } from './wake-up-listeners.js'

/** Statements to follow a `head`, which do nothing unless it gave a row. */
export function changeWakeUps(scope: StoreScope, given?: WakeUp[], removedKeys: string[] = []): Sql[] {
  const added = readWakeUps(given)
  const changes = added.map(
    ({ key, atMs, payload }) => sql`
      INSERT INTO codemode_wake_ups (id, tool, scope, conversation, name, at_ms, payload, token, due_at, attempts)
      SELECT ${idIn(scope, key)}, ${digest(scope.tool)}, ${idIn(scope)}, ${toJson(scope.conversation)},
        ${toJson(key)}, ${atMs}, ${toJson({ payload })}, ${newId()}, ${atMs}, 0 FROM head WHERE true
      ON CONFLICT (id) DO UPDATE SET at_ms = excluded.at_ms, payload = excluded.payload, token = excluded.token,
        due_at = excluded.due_at, attempts = 0`,
  )
  const ids = removedKeys
    .filter((key) => !added.some((each) => each.key === key))
    .map((key) => idIn(scope, key))
  if (ids.length > 0)
    changes.push(
      sql`DELETE FROM codemode_wake_ups WHERE id IN (${commaList(ids)}) AND EXISTS (SELECT 1 FROM head)`,
    )
  return changes
}

export function toClaim(tool: string, row: Row, attempt: number): Claim {
  const scope = { tool, conversation: fromJson<string>(row.conversation) }
  const { payload } = fromJson<Pick<WakeUp, 'payload'>>(row.payload)
  const wakeUp = { scope, key: fromJson<string>(row.name), atMs: Number(row.at_ms), payload, attempt }
  return { wakeUp, token: row.token as string }
}

export abstract class SqlWakeUps<Database extends SqlDatabase = SqlDatabase> implements WakeUpQueue {
  abstract readonly pollMs: number

  constructor(
    protected readonly database: Database,
    protected readonly leaseMs: number,
  ) {}

  abstract claim(tool: string, count: number): Promise<Claim[]>
  abstract renew(tool: string, claims: Claim[]): Promise<void>
  abstract settle(claim: Claim, followUp: FollowUp): Promise<void>

  check(): void {}

  async close(): Promise<void> {}

  async add(scope: StoreScope, wakeUp: WakeUp): Promise<void> {
    await this.database.write(sql`SELECT 1 AS always`, changeWakeUps(scope, [wakeUp]))
  }

  remove(scope: StoreScope, key: string): Promise<boolean> {
    return this.database.write(sql`DELETE FROM codemode_wake_ups WHERE id = ${idIn(scope, key)} RETURNING id`)
  }

  async erase(scope: StoreScope): Promise<void> {
    await this.database.write(sql`DELETE FROM codemode_wake_ups WHERE scope = ${idIn(scope)} RETURNING id`)
  }

  /** Leaves a wake-up alone that has been replaced or removed. */
  protected settlement({ wakeUp, token }: Claim, followUp: FollowUp): Sql {
    const isClaimed = sql`id = ${idIn(wakeUp.scope, wakeUp.key)} AND token = ${token}`
    if (!followUp) return sql`DELETE FROM codemode_wake_ups WHERE ${isClaimed} RETURNING id`
    const next =
      'atMs' in followUp
        ? sql`at_ms = ${followUp.atMs}, due_at = ${followUp.atMs}, attempts = 0`
        : sql`due_at = ${this.database.dialect.now} + ${followUp.retryInMs}, attempts = ${wakeUp.attempt}`
    return sql`UPDATE codemode_wake_ups SET ${next}, token = ${newId()} WHERE ${isClaimed} RETURNING id`
  }
}
