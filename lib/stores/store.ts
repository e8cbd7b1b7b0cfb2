// What a code mode needs of a database. A store keeps bytes that it never reads.

/** A run or a value exists only for one code tool in one conversation. Both may be any text. */
export interface StoreScope {
  tool: string
  conversation: string
}

/** `interrupted` is a run that was `running` when its journal's lease lapsed or was given up. */
export type RunStatus = 'running' | 'paused' | 'interrupted' | 'failed' | 'succeeded'

export interface StoredRun {
  runId: string
  /** A run and its retries share one journal. */
  journalId: string
  conversation: string
  status: RunStatus
  /** Milliseconds since the epoch, by the store's clock. */
  createdAt: number
  updatedAt: number
}

export interface StoredJournal {
  run: StoredRun
  /** All that was appended, in order. */
  bytes: Uint8Array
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
  /** Runs of this journal to add or update. No two runs of a scope have one `callKey`, which is set once. */
  runs: { runId: string; status: Exclude<RunStatus, 'interrupted'>; callKey?: string }[]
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
   * Waits for a slot of the limit, and gives the function that gives it back. A dead host's slots come free after a
   * lease. `onWait` is called if there is none at first. Rejects, holding nothing, once `signal` fires.
   */
  take(limit: SharedLimit, signal: AbortSignal, onWait: () => void): Promise<() => void>
}

/** Each method is atomic, durable once it resolves, and rejects when the store cannot be reached. */
export interface CodeModeStore {
  /** How long a lease lasts without a commit. */
  readonly leaseMs: number
  /** Absent where no other host can share the store. */
  readonly sharedLimits?: SharedLimits
  /** Takes the lease on a run's journal. `'busy'` while another holds it, undefined when there is no such run. */
  acquire(scope: StoreScope, runId: string, lease: string): Promise<StoredJournal | 'busy' | undefined>
  /**
   * False, with nothing changed, when the lease has passed to another or was given up, the journal is gone, or a
   * `callKey` is taken. A lease that has lapsed, and that nobody has taken since, still holds.
   */
  commit(commit: JournalCommit): Promise<boolean>
  /** Appends without a lease, for a reply that came after its run had ended. Does nothing if the journal is gone. */
  append(scope: StoreScope, journalId: string, bytes: Uint8Array): Promise<void>
  read(scope: StoreScope, runId: string): Promise<StoredJournal | undefined>
  /** Newest first. */
  list(query: RunQuery): Promise<StoredRun[]>
  /** False when there is no such run, `'busy'` under a lease. A journal goes with its last run. */
  delete(scope: StoreScope, runId: string): Promise<boolean | 'busy'>
  /** False, with nothing changed, when the scope's keys and values would then have more than `maxBytes`. */
  saveValue(scope: StoreScope, key: string, bytes: Uint8Array, maxBytes: number): Promise<boolean>
  loadValue(scope: StoreScope, key: string): Promise<Uint8Array | undefined>
  /** Sorted by key. `bytes` is the value's size. */
  listValues(scope: StoreScope): Promise<{ key: string; bytes: number }[]>
}
