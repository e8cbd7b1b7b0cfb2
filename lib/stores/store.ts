// What a code mode needs of a database. A store keeps bytes that it never reads.
//
// What is marked "version 2" is asked only of a store that says `version: 2`. A store that leaves that out still
// serves pauses, retries and saved values.

/** A run or a value exists only for one code tool in one conversation. Both may be any text. */
export interface StoreScope {
  tool: string
  conversation: string
}

/**
 * `interrupted` is a run that was `running` when its journal's lease lapsed or was given up. `waiting` is a job that
 * sleeps until a wake-up. It does not expire, however long that takes.
 */
export type RunStatus = 'running' | 'paused' | 'waiting' | 'interrupted' | 'failed' | 'succeeded'

/** What a list shows of a run without reading its journal. A store keeps it as JSON, with whatever keys it has. */
export interface RunSynopsis {
  error?: { name: string; message: string }
  /** How many writes it has started. */
  writes?: number
  [key: string]: unknown
}

export interface StoredRun {
  runId: string
  /** A run and its retries share one journal. */
  journalId: string
  conversation: string
  status: RunStatus
  /** Milliseconds since the epoch, by the store's clock. */
  createdAt: number
  updatedAt: number
  /** Version 2, as last committed. */
  guards?: string
  summary?: RunSynopsis
  /** Version 2, from `list`: its place in the order of runs, which stays valid when the run is gone. */
  cursor?: string
}

export interface StoredJournal {
  run: StoredRun
  /** All that was appended, in order. */
  bytes: Uint8Array
}

export interface RunChange {
  runId: string
  status: Exclude<RunStatus, 'interrupted'>
  /** Set once. No two runs of a scope have the same. */
  callKey?: string
  /** Version 2. The ledger key of the callers who must not repeat its writes. `null` clears it, and absent keeps it. */
  guards?: string | null
  /** Version 2. Absent keeps it. */
  summary?: RunSynopsis
}

/** A call to some host, at a time. A scope has at most one for each `key`: a later one takes its place. */
export interface WakeUp {
  key: string
  /** Milliseconds since the epoch. It is due once the store's clock has reached this. */
  atMs: number
  /** Anything small that JSON can hold. */
  payload?: unknown
}

export interface DueWakeUp extends WakeUp {
  scope: StoreScope
  /** From 1. It counts up when a handler has thrown, or its host has died. */
  attempt: number
}

/**
 * Once it resolves the wake-up is removed, or moved to the `atMs` that it gives. If it rejects, the wake-up comes again
 * after a growing delay. None of this touches a wake-up that was replaced or removed in the meantime.
 */
export type WakeUpHandler = (wakeUp: DueWakeUp) => Promise<{ atMs: number } | undefined | void>

export interface ListenOptions {
  /** Handlers under way at once. Default 64. */
  concurrency?: number
  /** Hears what a handler threw, and of a store that cannot be reached. Listening goes on. */
  onError?: (error: unknown) => void
}

export interface WakeUpListener {
  /** Takes no further wake-up, and resolves once the handlers under way have settled. */
  stop(): Promise<void>
}

export interface JournalCommit {
  scope: StoreScope
  journalId: string
  /** The holder's secret. */
  lease: string
  /** Makes the journal, under this lease, unless it exists. */
  create?: boolean
  /** To append. May be empty. */
  bytes: Uint8Array
  /** Runs of this journal to add or update. */
  runs: RunChange[]
  /** To add in this very commit, for a store that has wake-ups. */
  wakeUps?: WakeUp[]
  /** The keys of wake-ups to remove in it. One that is also in `wakeUps` is added. */
  removeWakeUps?: string[]
  /** Gives the lease up. Otherwise it is renewed. */
  release?: boolean
}

export interface RunQuery {
  tool: string
  /** Absent for all. */
  conversation?: string
  status?: RunStatus
  callKey?: string
  limit: number
  /** Version 2, like all below: only the runs that guard this ledger key. */
  guards?: string
  /** Leaves out the runs that ended longer ago than this. */
  endedWithinMs?: number
  /** Only runs with a `createdAt` of at least this. */
  since?: number
  /** A run's `cursor`: only those that are listed after it. */
  before?: string
  runIdPrefix?: string
}

/** At most `slots` calls hold it at once. A call keeps its slot for `periodMs` after it has given it back. */
export interface SharedLimit {
  name: string
  slots: number
  periodMs: number
}

/** Limits that hold for all the hosts of a store. */
export interface SharedLimits {
  /**
   * Waits for a slot of the limit, and gives the function that gives it back: at once, unless it `wasUsed`. A dead
   * host's slots come free after a lease and a period. `onWait` is called if there is none at first. Rejects, holding
   * nothing, once `signal` fires.
   */
  take(limit: SharedLimit, signal: AbortSignal, onWait: () => void): Promise<(wasUsed: boolean) => void>
}

export interface SaveOptions {
  /** Version 2. The value does not expire. */
  keep?: boolean
}

/** Each method is atomic, durable once it resolves, and rejects when the store cannot be reached. */
export interface CodeModeStore {
  /** How long a lease lasts without a commit. */
  readonly leaseMs: number
  readonly version?: 2
  /** Absent where no other host can share the store. */
  readonly sharedLimits?: SharedLimits
  /** Takes the lease on a run's journal. `'busy'` while another holds it, undefined when there is no such run. */
  acquire(scope: StoreScope, runId: string, lease: string): Promise<StoredJournal | 'busy' | undefined>
  /**
   * False, with nothing changed, when the lease has passed to another or was given up, the journal is gone, or a
   * `callKey` is taken. A lease that has lapsed, and that nobody has taken since, still holds.
   */
  commit(commit: JournalCommit): Promise<boolean>
  /** Appends without a lease, for a late reply or a signal, and adds `wakeUps`. Does nothing if the journal is gone. */
  append(scope: StoreScope, journalId: string, bytes: Uint8Array, wakeUps?: WakeUp[]): Promise<void>
  read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined>
  /** Newest first. */
  list(query: RunQuery): Promise<StoredRun[]>
  /** False when there is no such run, `'busy'` under a lease. A journal goes with its last run. */
  delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'>
  /** False, with nothing changed, when the scope's keys and values would then have more than `maxBytes`. */
  saveValue(
    scope: StoreScope,
    key: string,
    bytes: Uint8Array,
    maxBytes: number,
    options?: SaveOptions,
  ): Promise<boolean>
  loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined>
  /** Sorted by key. `bytes` is the value's size. */
  listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]>
  /** Version 2. False when there was none. */
  deleteValue?(scope: StoreScope, key: string): Promise<boolean>
  /** Version 2. Removes the scope's runs, also under a lease, with their journals, and its values and wake-ups. */
  erase?(scope: StoreScope): Promise<void>

  /** Jobs need these four. This one throws, saying what to do, if wake-ups cannot work in this process. */
  checkWakeUps?(): void
  addWakeUp?(scope: StoreScope, wakeUp: WakeUp): Promise<void>
  /** False when there was none. */
  removeWakeUp?(scope: StoreScope, key: string): Promise<boolean>
  /**
   * Has `handler` called for the due wake-ups of a code tool: at least once each, and by one listener at a time,
   * however long it takes. Listening keeps no process alive.
   */
  listen?(tool: string, handler: WakeUpHandler, options?: ListenOptions): WakeUpListener
}
