// Moves the write-ahead log into the database file, in place of SQLite's automatic checkpoints.
//
// SQLite up to 3.51.2, which many releases of Node have, can lose commits when one connection restarts the log while
// another begins a checkpoint. Only a writer restarts it, so a checkpoint made under the write lock cannot race with one.
import { realpathSync, statSync } from 'node:fs'
import { openSqlite, type SqliteConnection } from './sqlite-file.js'

/** A restart cuts the log's file back to this, so a larger one is due. It is about SQLite's own threshold. */
const MAX_LOG_BYTES = 4 * 2 ** 20

export const CHECKPOINT_SETTINGS = `PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = ${MAX_LOG_BYTES}`

export class SqliteCheckpoints {
  private readonly logPath: string
  /** A connection cannot make a checkpoint while it holds the write lock itself. */
  private readonly second: SqliteConnection

  constructor(
    path: string,
    private readonly writer: SqliteConnection,
    private readonly settings: string,
  ) {
    this.logPath = `${realpathSync(path)}-wal`
    this.second = openSqlite(path)
  }

  /** Call it between transactions. */
  makeIfDue(): void {
    try {
      if (statSync(this.logPath).size <= MAX_LOG_BYTES) return
      this.writer.exec('BEGIN IMMEDIATE')
      try {
        this.second.exec(`${this.settings}; PRAGMA wal_checkpoint(PASSIVE)`)
      } finally {
        this.writer.exec('ROLLBACK')
      }
    } catch {
      // The log loses nothing by waiting. Whoever commits next tries again, and hears if the disk is at fault.
    }
  }

  close(): void {
    this.second.close()
  }
}
