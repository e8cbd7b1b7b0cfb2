// A store for one process or page. It imports nothing from Node.
import { MIB } from '../base/limits.js'
import { integerOption } from '../base/options.js'
import { MemoryBudget, sizeOfChunk, sizeOfEntry, type Worth } from './memory-budget.js'
import { describe, isLeased, MemoryRuns, type MemoryJournal, type MemoryRun } from './memory-runs.js'
import { MemoryValues } from './memory-values.js'
import { MemoryWakeUps, sizeOfWakeUps } from './memory-wake-ups.js'
import {
  hasEnded,
  keepMsFor,
  readLifetimes,
  sweepIntervalMs,
  type Lifetimes,
  type StoreOptions,
} from './options.js'
import { concatBytes, scopeName } from './records.js'
import type {
  CodeModeStore,
  JournalCommit,
  ListenOptions,
  RunChange,
  RunQuery,
  SaveOptions,
  StoredJournal,
  StoredRun,
  StoreScope,
  WakeUp,
  WakeUpHandler,
  WakeUpListener,
} from './store.js'
import { readWakeUps, WakeUpListeners } from './wake-up-listeners.js'

export interface MemoryStoreOptions extends StoreOptions {
  /** Past it, the oldest ended runs and values are dropped. Default 256 MiB. */
  maxBytes?: number
}

function worthOf(journal: MemoryJournal): Worth {
  const runs = [...journal.runs]
  if (journal.lease !== undefined || !runs.every(hasEnded)) return 'needed'
  return runs.some((run) => run.guards !== undefined) ? 'useful' : 'spare'
}

function growthOf(scope: StoreScope, run: MemoryRun | undefined, change: RunChange): number {
  const { runId, callKey, guards, summary } = change
  let growth = run ? 0 : sizeOfEntry(scope, runId)
  if (callKey !== undefined && run?.callKey === undefined) growth += sizeOfEntry(scope, callKey)
  if (guards !== undefined) growth += 2 * ((guards?.length ?? 0) - (run?.guards?.length ?? 0))
  if (summary !== undefined) growth += 2 * (JSON.stringify(summary).length - (run?.summary?.length ?? 0))
  return growth
}

const withBytes = (run: MemoryRun): StoredJournal => ({
  run: describe(run),
  bytes: concatBytes(run.journal.chunks),
})

/** Keeps runs and values until the process ends, within `maxBytes`. */
export class MemoryStore implements CodeModeStore {
  readonly leaseMs: number
  readonly version = 2
  readonly #lifetimes: Lifetimes
  readonly #budget: MemoryBudget
  readonly #journals = new Map<string, MemoryJournal>()
  readonly #runs: MemoryRuns
  readonly #values: MemoryValues
  readonly #wakeUps: MemoryWakeUps
  readonly #listeners: WakeUpListeners

  constructor(options: MemoryStoreOptions = {}) {
    this.#lifetimes = readLifetimes('MemoryStore', options, ['maxBytes'])
    this.leaseMs = this.#lifetimes.leaseMs
    const maxBytes = integerOption('MemoryStore', 'maxBytes', options.maxBytes, {
      fallback: 256 * MIB,
      min: 1,
    })
    this.#budget = new MemoryBudget(maxBytes, sweepIntervalMs(this.#lifetimes))
    this.#runs = new MemoryRuns(this.#budget)
    this.#values = new MemoryValues(this.#budget, this.#lifetimes.keepEndedMs)
    this.#wakeUps = new MemoryWakeUps(this.#budget)
    this.#listeners = new WakeUpListeners(this.#wakeUps, this.leaseMs)
  }

  async acquire(
    scope: StoreScope,
    runId: string,
    lease: string,
  ): Promise<StoredJournal | 'busy' | undefined> {
    const run = this.#runs.find(scope, runId)
    if (!run) return undefined
    const { journal } = run
    if (journal.lease !== lease) {
      if (isLeased(journal)) return 'busy'
      journal.term++
    }
    this.#setLease(journal, lease)
    return withBytes(run)
  }

  async commit(commit: JournalCommit): Promise<boolean> {
    const { scope, journalId, lease, create, bytes, runs, release } = commit
    const wakeUps = readWakeUps(commit.wakeUps)
    const journal =
      this.#findJournal(scope, journalId) ?? (create ? this.#newJournal(scope, journalId, lease) : undefined)
    if (journal?.lease !== lease) return false
    let growth = journal.size === 0 ? sizeOfEntry(scope, journalId) : 0
    for (const change of runs) {
      const run = this.#runs.find(scope, change.runId)
      const newKey = run?.callKey === undefined ? change.callKey : undefined
      if (newKey !== undefined && this.#runs.findByCallKey(scope, newKey)) return false
      growth += growthOf(scope, run, change)
    }
    this.#grow(journal, bytes, growth, wakeUps)
    this.#journals.set(scopeName(scope, journalId), journal)
    for (const change of runs) this.#runs.put(journal, change)
    if (create || runs.length > 0) {
      const statuses = Array.from(journal.runs, (run) => run.status)
      journal.keptUntil = Date.now() + keepMsFor(this.#lifetimes, statuses)
    }
    this.#setLease(journal, release ? undefined : lease)
    for (const key of commit.removeWakeUps ?? []) this.#wakeUps.remove(scope, key)
    this.#addWakeUps(scope, wakeUps)
    return true
  }

  async append(scope: StoreScope, journalId: string, bytes: Uint8Array, given?: WakeUp[]): Promise<void> {
    const wakeUps = readWakeUps(given)
    const journal = this.#findJournal(scope, journalId)
    if (!journal) return
    this.#grow(journal, bytes, 0, wakeUps)
    this.#addWakeUps(scope, wakeUps)
  }

  async read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined> {
    const run = this.#runs.find(scope, runId)
    return run && withBytes(run)
  }

  async list(query: RunQuery): Promise<StoredRun[]> {
    return this.#runs.list(query)
  }

  async delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'> {
    const run = this.#runs.find(scope, runId)
    if (!run) return false
    const { journal } = run
    if (isLeased(journal)) return 'busy'
    // A holder that wakes up would otherwise bring the run back.
    this.#setLease(journal, undefined)
    this.#runs.forget(run)
    if (journal.runs.size === 0) this.#budget.drop(journal)
    return true
  }

  async saveValue(
    scope: StoreScope,
    key: string,
    bytes: Uint8Array,
    maxBytes: number,
    options: SaveOptions = {},
  ): Promise<boolean> {
    return this.#values.save(scope, key, bytes, maxBytes, options)
  }

  async loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined> {
    return this.#values.load(scope, key)
  }

  async listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]> {
    return this.#values.list(scope)
  }

  async deleteValue(scope: StoreScope, key: string): Promise<boolean> {
    return this.#values.delete(scope, key)
  }

  async erase(scope: StoreScope): Promise<void> {
    for (const journal of this.#runs.journalsOf(scope)) this.#budget.drop(journal)
    this.#wakeUps.erase(scope)
    this.#values.erase(scope)
  }

  checkWakeUps(): void {}

  async addWakeUp(scope: StoreScope, wakeUp: WakeUp): Promise<void> {
    this.#addWakeUps(scope, readWakeUps([wakeUp]))
  }

  async removeWakeUp(scope: StoreScope, key: string): Promise<boolean> {
    return this.#wakeUps.remove(scope, key)
  }

  listen(tool: string, handler: WakeUpHandler, options?: ListenOptions): WakeUpListener {
    return this.#listeners.listen(tool, handler, options)
  }

  /** Stops its listeners. What it holds stays. */
  async close(): Promise<void> {
    this.#listeners.abandon()
  }

  #findJournal(scope: StoreScope, journalId: string): MemoryJournal | undefined {
    const journal = this.#journals.get(scopeName(scope, journalId))
    return journal && this.#budget.isAlive(journal) ? journal : undefined
  }

  #newJournal({ tool, conversation }: StoreScope, journalId: string, lease: string): MemoryJournal {
    const journal: MemoryJournal = {
      scope: { tool, conversation },
      journalId,
      chunks: [],
      runs: new Set(),
      lease,
      leaseUntil: 0,
      term: 1,
      keptUntil: 0,
      size: 0,
      expiresAt: 0,
      worth: () => worthOf(journal),
      forget: () => {
        this.#journals.delete(scopeName(journal.scope, journalId))
        for (const run of journal.runs) this.#runs.forget(run)
      },
    }
    return journal
  }

  /** Also makes room for `wakeUps`, so that a change is refused whole or not at all. */
  #grow(journal: MemoryJournal, bytes: Uint8Array, otherGrowth: number, wakeUps: WakeUp[]): void {
    const size = journal.size + sizeOfChunk(bytes) + otherGrowth
    this.#budget.resize(journal, size, sizeOfWakeUps(journal.scope, wakeUps))
    if (bytes.length > 0) journal.chunks.push(new Uint8Array(bytes))
  }

  #addWakeUps(scope: StoreScope, wakeUps: WakeUp[]): void {
    for (const wakeUp of wakeUps) this.#wakeUps.add(scope, wakeUp)
    this.#listeners.expect(scope.tool, wakeUps)
  }

  #setLease(journal: MemoryJournal, lease: string | undefined): void {
    journal.lease = lease
    journal.leaseUntil = lease === undefined ? 0 : Date.now() + this.leaseMs
    journal.expiresAt = Math.max(journal.keptUntil, journal.leaseUntil)
  }
}
