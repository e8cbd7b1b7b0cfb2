// Saved values, in SQL that both databases understand.
import { FOREVER_MS } from './options.js'
import { sortByKey, valueWeight } from './records.js'
import { idIn, SWEEP_BATCH } from './sql-schema.js'
import { fromJson, sql, toJson, type SqlDatabase } from './sql.js'
import type { SaveOptions, StoreScope } from './store.js'

export class SqlValues {
  constructor(
    private readonly database: SqlDatabase,
    private readonly keepMs: number,
  ) {}

  async save(
    scope: StoreScope,
    key: string,
    bytes: Uint8Array,
    maxBytes: number,
    { keep }: SaveOptions,
  ): Promise<boolean> {
    const { now } = this.database.dialect
    const [id, scopeId, weight] = [idIn(scope, key), idIn(scope), valueWeight(key, bytes)]
    const room = Math.min(maxBytes, Number.MAX_SAFE_INTEGER) - weight
    // Alone, or two values could each fit into the same room.
    const saved = await this.database.writeAlone(scopeId, [
      sql`INSERT INTO codemode_values
        SELECT ${id}, ${scopeId}, ${weight}, ${now} + ${keep ? FOREVER_MS : this.keepMs}, ${toJson(key)}, ${bytes}
        WHERE ${room} >= (
          SELECT coalesce(sum(weight), 0) FROM codemode_values
          WHERE scope = ${scopeId} AND id <> ${id} AND kept_until > ${now})
        ON CONFLICT (id) DO UPDATE
        SET weight = excluded.weight, kept_until = excluded.kept_until, bytes = excluded.bytes
        RETURNING id`,
    ])
    return saved.length > 0
  }

  async load(scope: StoreScope, key: string): Promise<Uint8Array | undefined> {
    const [row] = await this.database.read(
      sql`SELECT bytes FROM codemode_values WHERE id = ${idIn(scope, key)} AND kept_until > ${this.database.dialect.now}`,
    )
    return row && new Uint8Array(row.bytes as Uint8Array)
  }

  async list(scope: StoreScope): Promise<{ key: string; bytes: number }[]> {
    const rows = await this.database.read(sql`SELECT name, length(bytes) AS size FROM codemode_values
      WHERE scope = ${idIn(scope)} AND kept_until > ${this.database.dialect.now}`)
    return sortByKey(rows.map((row) => ({ key: fromJson<string>(row.name), bytes: Number(row.size) })))
  }

  delete(scope: StoreScope, key: string): Promise<boolean> {
    return this.database.write(sql`DELETE FROM codemode_values
      WHERE id = ${idIn(scope, key)} AND kept_until > ${this.database.dialect.now} RETURNING id`)
  }

  async erase(scope: StoreScope): Promise<void> {
    await this.database.write(sql`DELETE FROM codemode_values WHERE scope = ${idIn(scope)} RETURNING id`)
  }

  /** Removes some expired values. False when there were none. */
  sweep(): Promise<boolean> {
    const { now, skipLocked } = this.database.dialect
    return this.database.write(sql`DELETE FROM codemode_values WHERE id IN (
      SELECT id FROM codemode_values WHERE kept_until <= ${now} LIMIT ${SWEEP_BATCH} ${skipLocked}) RETURNING id`)
  }
}
