// One host's hold on a journal: its lease, and its commits, one at a time.
import { newId } from '../base/ids.js'
import { namedError } from '../base/objects.js'
import type { CodeModeStore, JournalCommit, StoreScope } from '../stores/store.js'
import { storeError } from './store-errors.js'

const RENEWALS_PER_LEASE = 3

const encoder = new TextEncoder()

export class Journal {
  readonly lease: string = newId()
  /** The store has it. */
  exists = false
  /** Once set, nothing more is committed under the lease: a commit that was rejected may have been applied. */
  failure: Error | undefined
  private work: Promise<void> = Promise.resolve()
  private renewal: ReturnType<typeof setInterval> | undefined
  private isRenewed = true
  private isReleased = false
  private steps = 0

  constructor(
    private readonly store: CodeModeStore,
    private readonly scope: StoreScope,
    public id: string,
  ) {}

  get isOpen(): boolean {
    return !this.isReleased && !this.failure
  }

  /** `renew` must lead to a commit. */
  keepAlive(renew: () => void): void {
    if (this.isOpen && this.isRenewed)
      this.renewal ??= setInterval(() => this.steps === 0 && renew(), this.store.leaseMs / RENEWALS_PER_LEASE)
  }

  letLapse(): void {
    this.isRenewed = false
    clearInterval(this.renewal)
  }

  /** Runs `step`, which must not reject, after those before it. */
  enqueue(step: () => Promise<void>): Promise<void> {
    this.steps++
    return (this.work = this.work.then(step).finally(() => this.steps--))
  }

  async idle(): Promise<void> {
    while (this.steps > 0) await this.work
  }

  /** Sets `failure` instead of rejecting. */
  async commit(text: string, runs: JournalCommit['runs'], release = false): Promise<void> {
    const { store, scope, id: journalId, lease } = this
    try {
      const bytes = encoder.encode(text)
      if (await store.commit({ scope, journalId, lease, create: !this.exists, bytes, runs, release })) {
        this.exists = true
        this.isReleased ||= release
      } else {
        this.failure = this.exists
          ? namedError(
              'StoreError',
              'This host has lost its lease on the run, which another has taken over or deleted',
            )
          : namedError('BusyError', 'No write was made, as another host is running this same call')
      }
    } catch (thrown) {
      this.failure = storeError(thrown)
    }
  }

  async release(): Promise<void> {
    const { store, scope, id: journalId, lease, isReleased } = this
    this.isReleased = true
    this.letLapse()
    if (isReleased) return
    try {
      await store.commit({ scope, journalId, lease, bytes: new Uint8Array(), runs: [], release: true })
    } catch {
      // The lease lapses by itself.
    }
  }

  async appendLate(text: string): Promise<void> {
    try {
      if (text !== '' && this.exists) await this.store.append(this.scope, this.id, encoder.encode(text))
    } catch {
      // The writes stay unknown, which is safe.
    }
  }
}
