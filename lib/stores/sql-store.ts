// What SqliteStore and PostgresStore share: setting up on first use, sweeping, naming errors, and closing.
import { MAX_TIMER_MS } from '../base/limits.js'
import { integerOption } from '../base/options.js'
import { readLifetimes, sweepIntervalMs, type StoreOptions } from './options.js'
import { SqlJournals } from './sql-journals.js'
import { migrate } from './sql-schema.js'
import { SqlValues } from './sql-values.js'
import type { SqlDatabase } from './sql.js'
import type { CodeModeStore, JournalCommit, RunQuery, StoredJournal, StoredRun, StoreScope } from './store.js'

export interface SqlStoreOptions extends StoreOptions {
  /** How long one request may wait for the database. Default 10,000. */
  timeoutMs?: number
}

export abstract class SqlStore implements CodeModeStore {
  readonly leaseMs: number
  readonly #name: string
  readonly #database: SqlDatabase
  readonly #journals: SqlJournals
  readonly #values: SqlValues
  readonly #sweepIntervalMs: number
  readonly #underWay = new Set<Promise<unknown>>()
  #migrated?: Promise<void>
  #closed?: Promise<void>
  #nextSweepAt = 0

  /** @internal */
  constructor(name: string, options: SqlStoreOptions, open: (timeoutMs: number) => SqlDatabase) {
    const lifetimes = readLifetimes(name, options, ['timeoutMs'])
    const timeoutRule = { fallback: 10_000, min: 1, max: MAX_TIMER_MS }
    this.leaseMs = lifetimes.leaseMs
    this.#name = name
    this.#database = open(integerOption(name, 'timeoutMs', options.timeoutMs, timeoutRule))
    this.#journals = new SqlJournals(this.#database, lifetimes)
    this.#values = new SqlValues(this.#database, lifetimes.keepEndedMs)
    this.#sweepIntervalMs = sweepIntervalMs(lifetimes)
  }

  acquire(scope: StoreScope, runId: string, lease: string): Promise<StoredJournal | 'busy' | undefined> {
    return this.#serve(() => this.#journals.acquire(scope, runId, lease))
  }

  commit(commit: JournalCommit): Promise<boolean> {
    return this.#serve(() => this.#journals.commit(commit))
  }

  append(scope: StoreScope, journalId: string, bytes: Uint8Array): Promise<void> {
    return this.#serve(() => this.#journals.append(scope, journalId, bytes))
  }

  read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined> {
    return this.#serve(() => this.#journals.read(scope, runId))
  }

  list(query: RunQuery): Promise<StoredRun[]> {
    return this.#serve(() => this.#journals.list(query))
  }

  delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'> {
    return this.#serve(() => this.#journals.delete(scope, runId))
  }

  saveValue(scope: StoreScope, key: string, bytes: Uint8Array, maxBytes: number): Promise<boolean> {
    return this.#serve(() => this.#values.save(scope, key, bytes, maxBytes))
  }

  loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined> {
    return this.#serve(() => this.#values.load(scope, key))
  }

  listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]> {
    return this.#serve(() => this.#values.list(scope))
  }

  /** Finishes the requests that are under way, and refuses later ones. A process can exit without it. */
  close(): Promise<void> {
    return (this.#closed ??= this.#finish())
  }

  async #finish(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay)
    await this.#database.close()
  }

  #serve<T>(request: () => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new Error(`${this.#name}: it has been closed.`))
    return this.#track(this.#whenMigrated(request))
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work)
    return work.finally(() => this.#underWay.delete(work))
  }

  async #whenMigrated<T>(request: () => Promise<T>): Promise<T> {
    try {
      await (this.#migrated ??= migrate(this.#database).catch((error) => {
        this.#migrated = undefined
        throw error
      }))
      const answer = await request()
      // The next sweep takes what this one could not, and the caller's own requests report a database that is down.
      if (performance.now() >= this.#nextSweepAt) this.#track(this.#sweep()).catch(() => {})
      return answer
    } catch (cause) {
      throw new Error(`${this.#name}: ${this.#database.explain(cause as Error)}`, { cause })
    }
  }

  async #sweep(): Promise<void> {
    this.#nextSweepAt = Infinity
    try {
      for (const table of [this.#journals, this.#values]) {
        while ((await table.sweep()) && !this.#closed);
      }
    } finally {
      this.#nextSweepAt = performance.now() + this.#sweepIntervalMs
    }
  }
}
