// One host's hold on a journal: its lease, and its commits, one at a time.
import { newId } from '../base/ids.js'
import { namedError } from '../base/objects.js'
import { RENEWALS_PER_LEASE } from '../stores/options.js'
import type { CodeModeStore, JournalCommit, RunChange, StoredJournal, StoreScope } from '../stores/store.js'
import { storeError } from './store-errors.js'

const encoder = new TextEncoder()

export type Amendment = Pick<JournalCommit, 'runs' | 'wakeUps' | 'removeWakeUps'>

export class Journal {
  private readonly lease: string = newId()
  /** The store has it. */
  exists = false
  /** False once the lease has been given up, or has passed to another. */
  isHeld = true
  /** Adds to each commit what follows from its changes of status. */
  amend = (runs: RunChange[]): Amendment => ({ runs })
  /** Of a commit that got no answer, and so may or may not have been applied. The next one sends it again. */
  private unconfirmed = ''
  private work: Promise<unknown> = Promise.resolve()
  private renewal: ReturnType<typeof setInterval> | undefined
  private isRenewed = true
  private steps = 0

  constructor(
    private readonly store: CodeModeStore,
    private readonly scope: StoreScope,
    public id: string,
  ) {}

  /** Takes the lease on the journal that holds a stored run, and from then on is that journal. */
  async acquire(runId: string): Promise<StoredJournal | 'busy' | undefined> {
    const stored = await this.store.acquire(this.scope, runId, this.lease)
    if (typeof stored !== 'object') return stored
    this.id = stored.run.journalId
    this.exists = true
    return stored
  }

  /** `renew` must lead to a commit. */
  keepLease(renew: () => void): void {
    if (!this.isHeld || !this.isRenewed) return
    this.renewal ??= setInterval(() => this.steps === 0 && renew(), this.store.leaseMs / RENEWALS_PER_LEASE)
    // Whether the process stays for a run is the run's affair.
    this.renewal.unref?.()
  }

  letLapse(): void {
    this.isRenewed = false
    clearInterval(this.renewal)
  }

  /** Runs `step`, which must not reject, after those before it. */
  enqueue<Answer>(step: () => Promise<Answer>): Promise<Answer> {
    this.steps++
    return (this.work = this.work.then(step).finally(() => this.steps--))
  }

  async idle(): Promise<void> {
    while (this.steps > 0) await this.work
  }

  /** Gives what went wrong, instead of rejecting. */
  async commit(chunk: string, runs: RunChange[], release = false): Promise<Error | undefined> {
    this.unconfirmed += chunk
    const failure = await this.send(this.unconfirmed, runs, release, !this.exists)
    if (!failure) this.unconfirmed = ''
    return failure
  }

  /** Appends nothing. If the store is down, the lease lapses by itself. */
  async release(runs: RunChange[] = []): Promise<void> {
    this.letLapse()
    if (this.isHeld) await this.send('', runs, true, false)
  }

  async appendLate(chunk: string): Promise<void> {
    try {
      if (chunk !== '' && this.exists) await this.store.append(this.scope, this.id, encoder.encode(chunk))
    } catch {
      // The writes stay unknown, which is safe.
    }
  }

  private async send(
    text: string,
    runs: RunChange[],
    release: boolean,
    create: boolean,
  ): Promise<Error | undefined> {
    const { store, scope, id: journalId, lease } = this
    try {
      const isTaken = await store.commit({
        scope,
        journalId,
        lease,
        create,
        bytes: encoder.encode(text),
        ...this.amend(runs),
        release,
      })
      this.exists ||= isTaken
      this.isHeld = isTaken && !release
      if (isTaken) return undefined
    } catch (thrown) {
      return storeError(thrown)
    }
    return this.exists
      ? namedError(
          'StoreError',
          'This host has lost its lease on the run, which another has taken over or deleted',
        )
      : namedError('BusyError', 'No write was made, as another host is running this same call')
  }
}
