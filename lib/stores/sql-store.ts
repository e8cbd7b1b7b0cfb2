// What SqliteStore and PostgresStore share: setting up on first use, sweeping, naming errors, and closing.
import { MAX_TIMER_MS } from '../base/limits.js'
import { integerOption } from '../base/options.js'
import { readLifetimes, sweepIntervalMs, type StoreOptions } from './options.js'
import { SqlJournals } from './sql-journals.js'
import { migrate } from './sql-schema.js'
import { SqlTickets } from './sql-tickets.js'
import { SqlValues } from './sql-values.js'
import type { SqlWakeUps } from './sql-wake-ups.js'
import type { SqlDatabase } from './sql.js'
import type {
  CodeModeStore,
  JournalCommit,
  ListenOptions,
  RunQuery,
  SaveOptions,
  SharedLimits,
  StoredJournal,
  StoredRun,
  StoreScope,
  WakeUp,
  WakeUpHandler,
  WakeUpListener,
} from './store.js'
import { WakeUpListeners } from './wake-up-listeners.js'

export interface SqlStoreOptions extends StoreOptions {
  /** How long one request may wait for the database. Default 10,000. */
  timeoutMs?: number
}

/** What differs between the two databases. */
type Open = (timeoutMs: number, leaseMs: number) => { database: SqlDatabase; wakeUps: SqlWakeUps }

export abstract class SqlStore implements CodeModeStore {
  readonly leaseMs: number
  readonly version = 2
  readonly sharedLimits: SharedLimits
  readonly #name: string
  readonly #database: SqlDatabase
  readonly #journals: SqlJournals
  readonly #values: SqlValues
  readonly #tickets: SqlTickets
  readonly #wakeUps: SqlWakeUps
  readonly #listeners: WakeUpListeners
  readonly #sweepIntervalMs: number
  readonly #underWay = new Set<Promise<unknown>>()
  #migrated?: Promise<void>
  #closed?: Promise<void>
  #nextSweepAt = 0

  /** @internal */
  constructor(name: string, options: SqlStoreOptions, open: Open) {
    const lifetimes = readLifetimes(name, options, ['timeoutMs'])
    const timeoutRule = { fallback: 10_000, min: 1, max: MAX_TIMER_MS }
    this.leaseMs = lifetimes.leaseMs
    this.#name = name
    const { database, wakeUps } = open(
      integerOption(name, 'timeoutMs', options.timeoutMs, timeoutRule),
      this.leaseMs,
    )
    this.#database = database
    this.#wakeUps = wakeUps
    this.#journals = new SqlJournals(database, lifetimes)
    this.#values = new SqlValues(database, lifetimes.keepEndedMs)
    this.sharedLimits = this.#tickets = new SqlTickets(database, this.leaseMs, (request) =>
      this.#serve(request),
    )
    this.#listeners = new WakeUpListeners(
      {
        pollMs: wakeUps.pollMs,
        claim: (tool, count) => this.#serve(() => wakeUps.claim(tool, count)),
        renew: (tool, claims) => this.#serve(() => wakeUps.renew(tool, claims)),
        settle: (claim, sequel) => this.#serve(() => wakeUps.settle(claim, sequel)),
      },
      this.leaseMs,
    )
    this.#sweepIntervalMs = sweepIntervalMs(lifetimes)
  }

  acquire(scope: StoreScope, runId: string, lease: string): Promise<StoredJournal | 'busy' | undefined> {
    return this.#serve(() => this.#journals.acquire(scope, runId, lease))
  }

  async commit(commit: JournalCommit): Promise<boolean> {
    const isCommitted = await this.#serve(() => this.#journals.commit(commit))
    this.#listeners.expect(commit.scope.tool, commit.wakeUps)
    return isCommitted
  }

  async append(scope: StoreScope, journalId: string, bytes: Uint8Array, wakeUps?: WakeUp[]): Promise<void> {
    await this.#serve(() => this.#journals.append(scope, journalId, bytes, wakeUps))
    this.#listeners.expect(scope.tool, wakeUps)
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

  saveValue(
    scope: StoreScope,
    key: string,
    bytes: Uint8Array,
    maxBytes: number,
    options: SaveOptions = {},
  ): Promise<boolean> {
    return this.#serve(() => this.#values.save(scope, key, bytes, maxBytes, options))
  }

  loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined> {
    return this.#serve(() => this.#values.load(scope, key))
  }

  listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]> {
    return this.#serve(() => this.#values.list(scope))
  }

  deleteValue(scope: StoreScope, key: string): Promise<boolean> {
    return this.#serve(() => this.#values.delete(scope, key))
  }

  erase(scope: StoreScope): Promise<void> {
    return this.#serve(async () => {
      // Journals go first, since without them no run can add to the others.
      for (const table of [this.#journals, this.#wakeUps, this.#values]) await table.erase(scope)
    })
  }

  checkWakeUps(): void {
    try {
      this.#wakeUps.check()
    } catch (cause) {
      throw this.#failure(cause)
    }
  }

  async addWakeUp(scope: StoreScope, wakeUp: WakeUp): Promise<void> {
    await this.#serve(() => this.#wakeUps.add(scope, wakeUp))
    this.#listeners.expect(scope.tool, [wakeUp])
  }

  removeWakeUp(scope: StoreScope, key: string): Promise<boolean> {
    return this.#serve(() => this.#wakeUps.remove(scope, key))
  }

  listen(tool: string, handler: WakeUpHandler, options?: ListenOptions): WakeUpListener {
    if (this.#closed) throw this.#closedError()
    this.checkWakeUps()
    return this.#listeners.listen(tool, handler, options)
  }

  /** Stops listening, finishes the requests that are under way, and refuses later ones. A process can exit without it. */
  close(): Promise<void> {
    return (this.#closed ??= this.#finish())
  }

  async #finish(): Promise<void> {
    this.#listeners.abandon()
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay)
    await this.#wakeUps.close()
    await this.#database.close()
  }

  #closedError(): Error {
    return new Error(`${this.#name}: it has been closed.`)
  }

  #failure(cause: unknown): Error {
    return new Error(`${this.#name}: ${this.#database.explain(cause as Error)}`, { cause })
  }

  #serve<T>(request: () => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(this.#closedError())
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
      throw this.#failure(cause)
    }
  }

  async #sweep(): Promise<void> {
    this.#nextSweepAt = Infinity
    try {
      for (const table of [this.#journals, this.#values, this.#tickets]) {
        while ((await table.sweep()) && !this.#closed);
      }
    } finally {
      this.#nextSweepAt = performance.now() + this.#sweepIntervalMs
    }
  }
}
