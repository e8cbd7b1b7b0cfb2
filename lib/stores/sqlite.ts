import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { wrongOption } from '../base/options.js'
import { SqlStore, type SqlStoreOptions } from './sql-store.js'
import { SqliteDatabase } from './sqlite-database.js'
import { IN_MEMORY } from './sqlite-file.js'
import { SqliteWakeUps } from './sqlite-wake-ups.js'

function absolutePath(path: unknown): string {
  if (path instanceof URL || (typeof path === 'string' && /^file:\//i.test(path))) return fileURLToPath(path)
  if (typeof path !== 'string' || path === '')
    throw wrongOption('SqliteStore', 'the path', "a file's path", path)
  // SQLite and libSQL take `file:runs.db` and `file:./runs.db` as relative paths.
  if (/^file:/i.test(path)) return absolutePath(path.slice('file:'.length).replace(/\?.*/s, ''))
  return path === IN_MEMORY ? path : resolve(path)
}

/** Keeps runs and values in one file, which the processes of one machine can share. It is made if need be. */
export class SqliteStore extends SqlStore {
  constructor(path: string | URL, options: SqlStoreOptions = {}) {
    super('SqliteStore', options, (timeoutMs, leaseMs) => {
      const database = new SqliteDatabase(absolutePath(path), timeoutMs)
      return { database, wakeUps: new SqliteWakeUps(database, leaseMs) }
    })
  }
}
