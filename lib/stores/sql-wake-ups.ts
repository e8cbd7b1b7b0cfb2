// The table of wake-ups, which both databases have. They differ in how a host comes to claim a row that is due.
import { newId } from '../base/ids.js'
import { digest, idIn } from './sql-schema.js'
import { commaList, fromJson, sql, toJson, type Row, type Sql, type SqlDatabase } from './sql.js'
import type { StoreScope, WakeUp } from './store.js'
import { readWakeUps, type Claim, type Sequel, type WakeUpQueue } from './wake-up-listeners.js'

export interface WakeUpChange {
  scope: StoreScope
  added: (WakeUp & { token: string })[]
  removedKeys: string[]
}

export function wakeUpChange(
  scope: StoreScope,
  wakeUps?: WakeUp[],
  removedKeys: string[] = [],
): WakeUpChange {
  return { scope, added: readWakeUps(wakeUps).map((wakeUp) => ({ ...wakeUp, token: newId() })), removedKeys }
}

export const isEmpty = ({ added, removedKeys }: WakeUpChange) => added.length + removedKeys.length === 0

/** Removes the rows of all the change's keys, and gives their tokens. */
export function clearKeys({ scope, added, removedKeys }: WakeUpChange): Sql {
  const ids = [...removedKeys, ...added.map(({ key }) => key)].map((key) => idIn(scope, key))
  return sql`DELETE FROM codemode_wake_ups WHERE id IN (${commaList(ids)}) RETURNING token`
}

export function insertWakeUps({ scope, added }: WakeUpChange): Sql[] {
  return added.map(
    ({ key, atMs, payload, token }) => sql`
      INSERT INTO codemode_wake_ups (id, tool, scope, conversation, name, at_ms, payload, token, due_at, attempts)
      VALUES (${idIn(scope, key)}, ${digest(scope.tool)}, ${idIn(scope)}, ${toJson(scope.conversation)},
        ${toJson(key)}, ${atMs}, ${toJson({ payload })}, ${token}, ${atMs}, 0)
      ON CONFLICT (id) DO UPDATE SET at_ms = excluded.at_ms, payload = excluded.payload, token = excluded.token,
        due_at = excluded.due_at, attempts = 0`,
  )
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
  abstract settle(claim: Claim, sequel: Sequel): Promise<void>
  /** As `SqlDatabase.write`, and if `head` changed a row, makes the change in the same transaction. */
  abstract writeWith(change: WakeUpChange, head: Sql, followers?: Sql[]): Promise<boolean>

  check(): void {}

  async close(): Promise<void> {}

  async add(scope: StoreScope, wakeUp: WakeUp): Promise<void> {
    await this.writeWith(wakeUpChange(scope, [wakeUp]), sql`SELECT 1 AS always`)
  }

  remove(scope: StoreScope, key: string): Promise<boolean> {
    const exists = sql`SELECT id FROM codemode_wake_ups WHERE id = ${idIn(scope, key)}`
    return this.writeWith(wakeUpChange(scope, [], [key]), exists)
  }

  async erase(scope: StoreScope): Promise<void> {
    await this.database.write(sql`DELETE FROM codemode_wake_ups WHERE scope = ${idIn(scope)} RETURNING id`)
  }

  /** Gives a row, with when it is next due, unless the wake-up has been replaced or removed. */
  protected settlement({ wakeUp, token }: Claim, sequel: Sequel, nextToken: string): Sql {
    const isClaimed = sql`id = ${idIn(wakeUp.scope, wakeUp.key)} AND token = ${token}`
    if (!sequel) return sql`DELETE FROM codemode_wake_ups WHERE ${isClaimed} RETURNING due_at`
    const next =
      'atMs' in sequel
        ? sql`at_ms = ${sequel.atMs}, due_at = ${sequel.atMs}, attempts = 0`
        : sql`due_at = ${this.database.dialect.now} + ${sequel.retryInMs}, attempts = ${wakeUp.attempt}`
    return sql`UPDATE codemode_wake_ups SET ${next}, token = ${nextToken} WHERE ${isClaimed} RETURNING due_at`
  }
}
