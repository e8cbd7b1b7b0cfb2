// SQLite's calls block the event loop. So they never wait for a lock, and all the changes that are asked for in one
// turn of the loop share one transaction and one flush to disk.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { commaList, Sql, sql, type Dialect, type Row, type SqlDatabase, type SqlValue } from './sql.js'
import { CHECKPOINT_SETTINGS, SqliteCheckpoints } from './sqlite-checkpoints.js'
import {
  IN_MEMORY,
  openSqlite,
  restrictToOwner,
  type SqliteConnection,
  type SqliteStatement,
} from './sqlite-file.js'

/** A transaction takes no further change after this long. */
const MAX_BATCH_MS = 10
const MAX_LOCK_POLL_MS = 20

const SETTINGS = `PRAGMA busy_timeout = 0; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
  PRAGMA foreign_keys = ON; ${CHECKPOINT_SETTINGS}`

interface Change {
  apply(): Row[]
  deadline: number
  resolve(rows: Row[]): void
  reject(error: unknown): void
}

/** The two drivers give their codes in different forms, but SQLite's own message. */
const says = (error: unknown, text: string) => (error as Error).message.includes(text)
const isLocked = (error: unknown) => says(error, 'database is locked')
const pollDelay = (attempt: number) => sleep(1 + Math.random() * Math.min(attempt, MAX_LOCK_POLL_MS))
/** node:sqlite binds an empty array as NULL. */
const placeholder = (value: SqlValue) =>
  value instanceof Uint8Array && value.length === 0 ? "coalesce(?, x'')" : '?'

export class SqliteDatabase implements SqlDatabase {
  readonly dialect: Dialect = {
    now: sql`CAST(round(unixepoch('subsec') * 1000) AS integer)`,
    bytesType: sql`blob`,
    serialKey: sql`integer PRIMARY KEY`,
    findSchemaTable: sql`SELECT 1 FROM sqlite_schema WHERE name = 'codemode_schema'`,
    extendGrants: [],
    skipLocked: sql``,
  }
  private readonly connection: SqliteConnection
  private readonly statements = new Map<string, SqliteStatement>()
  private waiting: Change[] = []
  private checkpoints?: SqliteCheckpoints
  private isConfigured = false

  constructor(
    private readonly path: string,
    private readonly timeoutMs: number,
  ) {
    this.connection = openSqlite(path)
  }

  async read(query: Sql): Promise<Row[]> {
    const deadline = performance.now() + this.timeoutMs
    for (let attempt = 1; ; attempt++) {
      try {
        this.configure()
        return this.run(query)
      } catch (error) {
        if (!isLocked(error) || performance.now() > deadline) throw error
      }
      await pollDelay(attempt)
    }
  }

  async write(head: Sql, followers: Sql[] = []): Promise<boolean> {
    const changed = await this.enqueue(() => {
      const rows = this.run(head)
      if (!rows[0]) return rows
      const columns = new Sql([Object.keys(rows[0]).join()], [])
      const values = commaList(Object.values(rows[0]) as SqlValue[])
      for (const follower of followers)
        this.run(sql`WITH head (${columns}) AS (VALUES (${values})) ${follower}`)
      return rows
    })
    return changed.length > 0
  }

  /** SQLite has one writer at a time anyway. */
  writeAlone(_lock: Uint8Array, statements: Sql[], timeoutMs?: number): Promise<Row[]> {
    return this.enqueue(() => statements.map((statement) => this.run(statement)).at(-1) ?? [], timeoutMs)
  }

  isDuplicate(error: unknown): boolean {
    return says(error, 'UNIQUE constraint failed')
  }

  explain(error: Error): string {
    const cause = isLocked(error)
      ? `another process has kept it locked for ${this.timeoutMs} ms`
      : error.message
    return `${this.path}: ${cause}`
  }

  async close(): Promise<void> {
    this.checkpoints?.close()
    this.connection.close()
  }

  private configure(): void {
    if (this.isConfigured) return
    this.connection.exec(SETTINGS)
    // Only now is it sure to be a database, and not some other file that was named by mistake.
    restrictToOwner(this.path)
    if (this.path !== IN_MEMORY)
      this.checkpoints = new SqliteCheckpoints(this.path, this.connection, SETTINGS)
    this.isConfigured = true
  }

  private run(query: Sql): Row[] {
    const { text, values } = query.render(placeholder)
    const statement = this.statements.get(text) ?? this.connection.prepare(text)
    this.statements.set(text, statement)
    if (statement.reader !== false) return statement.all(...values)
    statement.run(...values)
    return []
  }

  private enqueue(apply: () => Row[], timeoutMs = this.timeoutMs): Promise<Row[]> {
    return new Promise((resolve, reject) => {
      const deadline = performance.now() + timeoutMs
      if (this.waiting.push({ apply, deadline, resolve, reject }) === 1) void this.drain()
    })
  }

  private async drain(): Promise<void> {
    for (let refusals = 0; this.waiting.length > 0;) {
      await (refusals === 0 ? nextTurn() : pollDelay(refusals))
      try {
        this.configure()
        this.run(sql`BEGIN IMMEDIATE`)
      } catch (error) {
        const now = performance.now()
        const mayWait = (change: Change) => isLocked(error) && change.deadline > now
        for (const change of this.waiting) if (!mayWait(change)) change.reject(error)
        this.waiting = this.waiting.filter(mayWait)
        refusals++
        continue
      }
      refusals = 0
      this.commitBatch()
      this.checkpoints?.makeIfDue()
    }
  }

  private commitBatch(): void {
    const end = performance.now() + MAX_BATCH_MS
    const batch: Change[] = []
    try {
      const answers = []
      for (const change of this.waiting) {
        batch.push(change)
        answers.push(this.applyOrUndo(change))
        if (performance.now() > end) break
      }
      this.run(sql`COMMIT`)
      for (const answer of answers) answer()
    } catch (error) {
      this.rollBack()
      for (const change of batch) change.reject(error)
    }
    this.waiting.splice(0, batch.length)
  }

  /** Gives the function that answers the caller. A duplicate fails alone; a fault of the disk fails the batch. */
  private applyOrUndo(change: Change): () => void {
    this.run(sql`SAVEPOINT change`)
    try {
      const rows = change.apply()
      this.run(sql`RELEASE change`)
      return () => change.resolve(rows)
    } catch (error) {
      if (!this.isDuplicate(error)) throw error
      this.run(sql`ROLLBACK TO change`)
      return () => change.reject(error)
    }
  }

  private rollBack(): void {
    try {
      this.run(sql`ROLLBACK`)
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
    }
  }
}
