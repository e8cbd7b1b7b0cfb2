import { wrongOption } from '../base/options.js'
import { PostgresConnections, type PostgresPool } from './postgres-connections.js'
import { PostgresDatabase } from './postgres-database.js'
import { PostgresWakeUps } from './postgres-wake-ups.js'
import { SqlStore, type SqlStoreOptions } from './sql-store.js'

const EXPECTED = 'a postgres:// URL or a Pool from "pg"'

function checkSource(source: unknown): string | PostgresPool {
  if (typeof source === 'string' || source instanceof URL) {
    const url = String(source).trim()
    if (/^(postgres(ql)?:\/\/|socket:|\/)/i.test(url)) return url
    // The text is not shown, since it may hold a password.
    throw new TypeError(`PostgresStore: the first argument must be ${EXPECTED}, got some other text`)
  }
  // A single Client can also connect, but has no count.
  const pool = source as Partial<PostgresPool> | null | undefined
  if (typeof pool?.connect === 'function' && typeof pool.totalCount === 'number') return pool as PostgresPool
  throw wrongOption('PostgresStore', 'the first argument', EXPECTED, source)
}

/** Keeps runs and values in PostgreSQL, for any number of hosts. It connects, and makes its tables, on first use. */
export class PostgresStore extends SqlStore {
  constructor(urlOrPool: string | URL | PostgresPool, options: SqlStoreOptions = {}) {
    super('PostgresStore', options, (timeoutMs, leaseMs) => {
      const database = new PostgresDatabase(new PostgresConnections(checkSource(urlOrPool), timeoutMs))
      return { database, wakeUps: new PostgresWakeUps(database, leaseMs) }
    })
  }
}
