// A stored run, with the runs that share its journal, as the core describes them.
import { namedError } from '../base/objects.js'
import type { CodeModeOutcome, PendingCall } from '../base/outcome.js'
import type { Core } from '../core/core.js'
import { HAS_PAUSED, type RecordedCall, type RecordedDecision } from '../run/types.js'
import { hasEnded } from '../stores/options.js'
import type { StoredJournal, StoredRun } from '../stores/store.js'
import type { Terms } from './terms.js'

export interface Attempt {
  runId: string
  terms: Terms
  /** `none` while it runs, or is interrupted. `unfinished` is a success with a failed call. */
  ending: 'none' | 'paused' | 'failed' | 'unfinished' | 'finished'
  suspension: 'none' | 'tool' | 'person' | 'timer' | 'event'
  /** When its record was last saved, in milliseconds since the epoch, or 0 in a journal of version 1. */
  savedAt: number
  hasPaused: boolean
  /** Of its last pause, or its end. */
  outcome?: CodeModeOutcome
  /** `id` is what the core takes with a decision. */
  pending: (PendingCall & { id: number })[]
  /** `at` is in milliseconds since the epoch, or 0 in a journal of version 1. */
  decisions: (Omit<RecordedDecision, 'at'> & { at: number })[]
  /** Only if they were asked for. */
  calls: RecordedCall[]
}

export interface DescribedWrite extends RecordedCall {
  /** Its place among the attempt's calls, and among those that were started. */
  id: number
  order: number
  /** The program called its `raw`. */
  raw?: true
  /** The record has its arguments and its result. */
  isWhole?: true
  undoRefusals?: number
}

interface Description {
  attempts?: Attempt[]
  problem?: string
}

/** `CM_EVERY_WRITE`. */
const EVERY_WRITE = 2 ** 32 - 1

function describe(core: Core, text: string, wholeAttempt: number): Description {
  const json = core.describeJournal(text, wholeAttempt)
  try {
    return JSON.parse(json) as Description
  } catch {
    return { problem: 'is damaged: it holds broken JSON' }
  }
}

export const GIVEN_UP_FOR_UNDO = {
  name: 'AbortError',
  message: 'This run was given up, and its writes were to be undone.',
}

export function markPaused(outcome: CodeModeOutcome): CodeModeOutcome {
  return Object.defineProperty(outcome, HAS_PAUSED, { value: true })
}

export const journalText = ({ bytes }: StoredJournal): string => new TextDecoder().decode(bytes)

/** No host will ever read the journal, unlike one that a newer release has written. */
export class DamagedRecord extends Error {
  override name = 'StoreError'

  constructor(
    readonly runId: string,
    message: string,
  ) {
    super(message)
  }
}

export class Chain {
  readonly run: StoredRun
  readonly text: string
  readonly attempts: Attempt[]
  /** The run's own attempts: several if it was resumed where nothing can be replayed. */
  readonly own: Attempt[]

  /** Throws a `StoreError` when the journal cannot be read. */
  constructor(
    private readonly core: Core,
    stored: StoredJournal,
  ) {
    this.run = stored.run
    this.text = journalText(stored)
    const { attempts = [], problem } = describe(core, this.text, 0)
    this.attempts = attempts
    this.own = attempts.filter(({ runId }) => runId === this.run.runId)
    if (problem !== undefined || !this.isWhole()) throw this.unreadable(problem)
  }

  /** The run's own last attempt. */
  get latest(): Attempt {
    return this.own.at(-1)!
  }

  /** The last attempt of the whole chain. */
  get last(): Attempt {
    return this.attempts.at(-1)!
  }

  get hasEnded(): boolean {
    return hasEnded(this.run)
  }

  get hasPaused(): boolean {
    return this.own.some(({ hasPaused }) => hasPaused)
  }

  /** Whether the chain's last run is paused or interrupted. */
  get isLastOpen(): boolean {
    return isOpen(this.last)
  }

  /** Undefined while it runs, or is interrupted. */
  get outcome(): CodeModeOutcome | undefined {
    if (!this.hasEnded && this.run.status !== 'paused') return undefined
    const outcome = this.hasEnded && isOpen(this.latest) ? this.outcomeWithoutEnd() : this.latest.outcome!
    return this.hasPaused ? markPaused(outcome) : outcome
  }

  /** The run before it. */
  get retryOf(): string | undefined {
    return this.attempts[this.attempts.indexOf(this.own[0]!) - 1]?.runId
  }

  /** Reads the journal once more, this time with the replies of the run's reads. */
  calls(): RecordedCall[] {
    const index = this.attempts.indexOf(this.latest)
    const { attempts, problem } = describe(this.core, this.text, index + 1)
    if (!attempts) throw this.unreadable(problem)
    return attempts[index]!.calls
  }

  /** For each attempt, the writes that reached their tools. */
  writesByAttempt(): DescribedWrite[][] {
    const { attempts, problem } = describe(this.core, this.text, EVERY_WRITE)
    if (!attempts) throw this.unreadable(problem)
    return attempts.map(({ calls }) => calls as DescribedWrite[])
  }

  private unreadable(problem = 'is damaged: its end is missing'): Error {
    const message = `The record of run ${this.run.runId} ${problem}`
    return problem.startsWith('is damaged')
      ? new DamagedRecord(this.run.runId, message)
      : namedError('StoreError', message)
  }

  private outcomeWithoutEnd(): CodeModeOutcome {
    if (this.run.summary?.isUndone)
      return { success: false, logs: [], error: GIVEN_UP_FOR_UNDO, runId: this.run.runId }
    const error = this.run.summary?.isEndLost
      ? { name: 'StoreError', message: 'The store failed as this run ended, so its outcome was not kept.' }
      : {
          name: 'AbortError',
          message: 'This run was given up for a retry, which has taken over its writes and pending calls.',
        }
    return { success: false, logs: this.latest.outcome?.logs ?? [], error, runId: this.run.runId }
  }

  /** Checksums cannot show that whole chunks are gone from the end, and the run's status can. */
  private isWhole(): boolean {
    if (this.own.length === 0 || this.attempts.some(({ terms }) => typeof terms?.code !== 'string'))
      return false
    if (this.last !== this.latest || this.run.summary?.isEndLost || this.run.summary?.isUndone) return true
    if (this.run.status === 'paused') return this.last.ending === 'paused'
    return !this.hasEnded || !this.isLastOpen
  }
}

function isOpen({ ending }: Attempt): boolean {
  return ending === 'none' || ending === 'paused'
}
