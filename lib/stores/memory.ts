// A store for one process or page. It imports nothing from Node.
import { MIB } from '../base/limits.js'
import { integerOption } from '../base/options.js'
import { MemoryBudget, type Resident } from './memory-budget.js'
import {
  ENDED_STATUSES,
  readLifetimes,
  sweepIntervalMs,
  type Lifetimes,
  type StoreOptions,
} from './options.js'
import { concatBytes, joinNames, sortByKey, valueWeight } from './records.js'
import type {
  CodeModeStore,
  JournalCommit,
  RunQuery,
  RunStatus,
  StoredJournal,
  StoredRun,
  StoreScope,
} from './store.js'

export interface MemoryStoreOptions extends StoreOptions {
  /** Past it, the oldest ended runs and values are dropped. Default 256 MiB. */
  maxBytes?: number
}

interface Journal extends Resident {
  scope: StoreScope
  journalId: string
  chunks: Uint8Array[]
  runs: Set<Run>
  lease?: string
  leaseUntil: number
  keptUntil: number
}

interface Run {
  journal: Journal
  runId: string
  status: RunStatus
  callKey?: string
  createdAt: number
  updatedAt: number
}

interface Value extends Resident {
  bytes: Uint8Array
  weight: number
}

/** About what V8 spends on the objects and index entries of one journal, run, chunk or value. */
const OVERHEAD_BYTES = 256

const nameIn = (scope: StoreScope, id = '') => joinNames(scope.tool, scope.conversation, id)
const sizeOfEntry = (scope: StoreScope, id: string) => OVERHEAD_BYTES + 2 * nameIn(scope, id).length
const sizeOfChunk = (bytes: Uint8Array) => (bytes.length > 0 ? OVERHEAD_BYTES + bytes.length : 0)
const isLeased = (journal: Journal) => journal.leaseUntil > Date.now()
const hasEnded = (journal: Journal) => [...journal.runs].every((run) => ENDED_STATUSES.includes(run.status))

function describe({ journal, runId, status, createdAt, updatedAt }: Run): StoredRun {
  if (status === 'running' && !isLeased(journal)) status = 'interrupted'
  const { journalId, scope } = journal
  return { runId, journalId, conversation: scope.conversation, status, createdAt, updatedAt }
}

const withBytes = (run: Run): StoredJournal => ({
  run: describe(run),
  bytes: concatBytes(run.journal.chunks),
})

/** Keeps runs and values until the process ends, within `maxBytes`. */
export class MemoryStore implements CodeModeStore {
  readonly leaseMs: number
  readonly #lifetimes: Lifetimes
  readonly #budget: MemoryBudget
  readonly #journals = new Map<string, Journal>()
  /** Oldest first. */
  readonly #runs = new Map<string, Run>()
  readonly #runsByCallKey = new Map<string, Run>()
  readonly #valuesByScope = new Map<string, Map<string, Value>>()

  constructor(options: MemoryStoreOptions = {}) {
    this.#lifetimes = readLifetimes('MemoryStore', options, ['maxBytes'])
    this.leaseMs = this.#lifetimes.leaseMs
    const maxBytes = integerOption('MemoryStore', 'maxBytes', options.maxBytes, {
      fallback: 256 * MIB,
      min: 1,
    })
    this.#budget = new MemoryBudget(maxBytes, sweepIntervalMs(this.#lifetimes))
  }

  async acquire(
    scope: StoreScope,
    runId: string,
    lease: string,
  ): Promise<StoredJournal | 'busy' | undefined> {
    const run = this.#findRun(this.#runs, scope, runId)
    if (!run) return undefined
    const { journal } = run
    if (journal.lease !== lease) {
      if (isLeased(journal)) return 'busy'
      for (const each of journal.runs) if (each.status === 'running') each.status = 'interrupted'
    }
    this.#setLease(journal, lease)
    return withBytes(run)
  }

  async commit({ scope, journalId, lease, create, bytes, runs, release }: JournalCommit): Promise<boolean> {
    const journal =
      this.#findJournal(scope, journalId) ?? (create ? this.#newJournal(scope, journalId, lease) : undefined)
    if (journal?.lease !== lease) return false
    let growth = journal.size === 0 ? sizeOfEntry(scope, journalId) : 0
    for (const { runId, callKey } of runs) {
      const run = this.#runs.get(nameIn(scope, runId))
      if (!run) growth += sizeOfEntry(scope, runId)
      if (callKey === undefined || run?.callKey !== undefined) continue
      if (this.#findRun(this.#runsByCallKey, scope, callKey)) return false
      growth += sizeOfEntry(scope, callKey)
    }
    this.#grow(journal, bytes, growth)
    this.#journals.set(nameIn(scope, journalId), journal)
    for (const run of runs) this.#putRun(journal, run)
    if (create || runs.length > 0) {
      journal.keptUntil = Date.now() + this.#lifetimes[hasEnded(journal) ? 'keepEndedMs' : 'keepPausedMs']
    }
    this.#setLease(journal, release ? undefined : lease)
    return true
  }

  async append(scope: StoreScope, journalId: string, bytes: Uint8Array): Promise<void> {
    const journal = this.#findJournal(scope, journalId)
    if (journal) this.#grow(journal, bytes, 0)
  }

  async read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined> {
    const run = this.#findRun(this.#runs, scope, runId)
    return run && withBytes(run)
  }

  async list({ tool, conversation, status, callKey, limit }: RunQuery): Promise<StoredRun[]> {
    const candidates =
      conversation !== undefined && callKey !== undefined
        ? [this.#runsByCallKey.get(nameIn({ tool, conversation }, callKey))]
        : [...this.#runs.values()].reverse()
    const found: StoredRun[] = []
    for (const run of candidates) {
      if (found.length >= limit) break
      if (run?.journal.scope.tool !== tool || !this.#budget.isAlive(run.journal)) continue
      if (conversation !== undefined && run.journal.scope.conversation !== conversation) continue
      if (callKey !== undefined && run.callKey !== callKey) continue
      const described = describe(run)
      if (status === undefined || described.status === status) found.push(described)
    }
    return found
  }

  async delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'> {
    const run = this.#findRun(this.#runs, scope, runId)
    if (!run) return false
    const { journal } = run
    if (isLeased(journal)) return 'busy'
    // A holder that wakes up would otherwise bring the run back.
    this.#setLease(journal, undefined)
    this.#forgetRun(run)
    if (journal.runs.size === 0) this.#budget.drop(journal)
    return true
  }

  async saveValue(scope: StoreScope, key: string, bytes: Uint8Array, maxBytes: number): Promise<boolean> {
    const weight = valueWeight(key, bytes)
    const values = this.#valuesOf(scope)
    let total = weight
    for (const [otherKey, other] of values) if (otherKey !== key) total += other.weight
    if (total > maxBytes) return false

    const name = nameIn(scope)
    const forget = () => {
      values.delete(key)
      if (values.size === 0) this.#valuesByScope.delete(name)
    }
    const value = values.get(key) ?? { size: 0, expiresAt: 0, isSpare: () => true, forget, bytes, weight }
    this.#budget.resize(value, sizeOfEntry(scope, key) + bytes.length)
    const expiresAt = Date.now() + this.#lifetimes.keepEndedMs
    values.set(key, Object.assign(value, { bytes: new Uint8Array(bytes), weight, expiresAt }))
    this.#valuesByScope.set(name, values)
    return true
  }

  async loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined> {
    const value = this.#valuesByScope.get(nameIn(scope))?.get(key)
    return value && this.#budget.isAlive(value) ? value.bytes.slice() : undefined
  }

  async listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]> {
    return sortByKey([...this.#valuesOf(scope)].map(([key, value]) => ({ key, bytes: value.bytes.length })))
  }

  /** There is nothing to close. It is here so that one store can stand in for another. */
  async close(): Promise<void> {}

  #findJournal(scope: StoreScope, journalId: string): Journal | undefined {
    const journal = this.#journals.get(nameIn(scope, journalId))
    return journal && this.#budget.isAlive(journal) ? journal : undefined
  }

  #findRun(index: Map<string, Run>, scope: StoreScope, id: string): Run | undefined {
    const run = index.get(nameIn(scope, id))
    return run && this.#budget.isAlive(run.journal) ? run : undefined
  }

  #valuesOf(scope: StoreScope): Map<string, Value> {
    const values = this.#valuesByScope.get(nameIn(scope)) ?? new Map<string, Value>()
    for (const value of values.values()) this.#budget.isAlive(value)
    return values
  }

  #newJournal({ tool, conversation }: StoreScope, journalId: string, lease: string): Journal {
    const journal: Journal = {
      scope: { tool, conversation },
      journalId,
      chunks: [],
      runs: new Set(),
      lease,
      leaseUntil: 0,
      keptUntil: 0,
      size: 0,
      expiresAt: 0,
      isSpare: () => journal.lease === undefined && hasEnded(journal),
      forget: () => {
        this.#journals.delete(nameIn(journal.scope, journalId))
        for (const run of journal.runs) this.#forgetRun(run)
      },
    }
    return journal
  }

  #grow(journal: Journal, bytes: Uint8Array, otherGrowth: number): void {
    this.#budget.resize(journal, journal.size + sizeOfChunk(bytes) + otherGrowth)
    if (bytes.length > 0) journal.chunks.push(new Uint8Array(bytes))
  }

  #setLease(journal: Journal, lease: string | undefined): void {
    journal.lease = lease
    journal.leaseUntil = lease === undefined ? 0 : Date.now() + this.leaseMs
    journal.expiresAt = Math.max(journal.keptUntil, journal.leaseUntil)
  }

  #putRun(journal: Journal, { runId, status, callKey }: JournalCommit['runs'][number]): void {
    const name = nameIn(journal.scope, runId)
    const updatedAt = Date.now()
    const run: Run = this.#runs.get(name) ?? { journal, runId, status, createdAt: updatedAt, updatedAt }
    this.#runs.set(name, Object.assign(run, { status, updatedAt }))
    run.journal.runs.add(run)
    if (callKey === undefined || run.callKey !== undefined) return
    run.callKey = callKey
    this.#runsByCallKey.set(nameIn(journal.scope, callKey), run)
  }

  #forgetRun(run: Run): void {
    const { scope, runs } = run.journal
    runs.delete(run)
    this.#runs.delete(nameIn(scope, run.runId))
    if (run.callKey !== undefined) this.#runsByCallKey.delete(nameIn(scope, run.callKey))
  }
}
