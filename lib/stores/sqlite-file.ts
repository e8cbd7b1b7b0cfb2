// Opens a SQLite file that only its owner can read, with whichever driver this Node has.
import { chmodSync, closeSync, mkdirSync, openSync, realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { runtimeRequire } from '../base/running-file.js'
import type { Row, SqlValue } from './sql.js'

/** What node:sqlite and better-sqlite3 have in common. */
export interface SqliteConnection {
  exec(text: string): void
  prepare(text: string): SqliteStatement
  close(): void
}

export interface SqliteStatement {
  /** Only in better-sqlite3, whose `all` refuses a statement that gives no rows. */
  reader?: boolean
  all(...values: SqlValue[]): Row[]
  run(...values: SqlValue[]): unknown
}

type Driver = new (path: string) => SqliteConnection

export const IN_MEMORY = ':memory:'
const OWNER_ONLY = 0o600

function loadDriver(): Driver {
  const builtin = process.getBuiltinModule('node:sqlite') as { DatabaseSync: Driver } | undefined
  if (builtin) return builtin.DatabaseSync
  try {
    const Database = runtimeRequire()('better-sqlite3') as Driver
    // Its binary is loaded with the first connection.
    new Database(IN_MEMORY).close()
    return Database
  } catch (cause) {
    throw new Error(
      `SqliteStore: Node ${process.version} has no node:sqlite, and "better-sqlite3" cannot be loaded. Run ` +
        `"npm install better-sqlite3@12" with install scripts allowed, or use Node 22.13 or later. ` +
        String(cause).split('\n')[0],
      { cause },
    )
  }
}

function ignoring(codes: string[], action: () => void): void {
  try {
    action()
  } catch (error) {
    if (!codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error
  }
}

export function openSqlite(path: string): SqliteConnection {
  const Database = loadDriver()
  if (path === IN_MEMORY) return new Database(path)
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    // A file that exists is not opened here: closing it would drop the locks of this process's other connections.
    ignoring(['EEXIST'], () => closeSync(openSync(path, 'wx', OWNER_ONLY)))
    return new Database(path)
  } catch (cause) {
    throw new Error(`SqliteStore: cannot open ${path}: ${(cause as Error).message}`, { cause })
  }
}

/** For a file that was made by something else, such as a restored backup. SQLite gives later side files its mode. */
export function restrictToOwner(path: string): void {
  if (path === IN_MEMORY) return
  const file = realpathSync(path)
  for (const suffix of ['', '-wal', '-shm']) {
    ignoring(['ENOENT', 'EPERM', 'ENOTSUP'], () => chmodSync(file + suffix, OWNER_ONLY))
  }
}
