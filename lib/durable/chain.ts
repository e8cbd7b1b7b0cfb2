// A stored run, with the runs that share its journal, as the core describes them.
import { defaultLimits } from '../base/limits.js'
import { namedError } from '../base/objects.js'
import type { CodeModeOutcome, PendingCall } from '../base/outcome.js'
import { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import { FrameType } from '../core/frames.js'
import { Feature, settingsFor } from '../core/settings.js'
import { HAS_PAUSED, type RecordedCall } from '../run/types.js'
import type { StoredJournal, StoredRun } from '../stores/store.js'
import type { BeginNote, Note } from './notes.js'

interface Attempt {
  notes: [BeginNote, ...Note[]]
  calls: (Omit<RecordedCall, 'callId'> & { serial: number })[]
}

const NO_TOOLS = new Catalog([])

function describe(core: Core, text: string, withCalls: boolean): { attempts?: Attempt[]; problem?: string } {
  let json = ''
  const settings = settingsFor(defaultLimits(Infinity), {
    timeout: Infinity,
    memoryBytes: 0,
    features: Feature.DURABLE,
  })
  const reader = core.openRun(NO_TOOLS.compiledBy(core), settings, (type, _id, _detail, answer) => {
    if (type === FrameType.RUN_DESCRIPTION) json = answer
  })
  try {
    reader.feed(FrameType.HOST_DESCRIBE, 0, Number(withCalls), text)
    return JSON.parse(json) as { attempts: Attempt[] }
  } catch {
    return { problem: 'is damaged: it holds broken JSON' }
  } finally {
    reader.free()
  }
}

export function markPaused(outcome: CodeModeOutcome): CodeModeOutcome {
  return Object.defineProperty(outcome, HAS_PAUSED, { value: true })
}

export class Chain {
  readonly run: StoredRun
  readonly text: string
  readonly attempts: Attempt[]
  /** The run's own attempts: several if it was resumed where nothing can be replayed. */
  readonly own: Attempt[]
  readonly notes: Note[]

  /** Throws a `StoreError` when the journal cannot be read. */
  constructor(core: Core, { run, bytes }: StoredJournal, withCalls = false) {
    this.run = run
    this.text = new TextDecoder().decode(bytes)
    const { attempts = [], problem } = describe(core, this.text, withCalls)
    this.attempts = attempts
    this.own = attempts.filter(({ notes }) => notes[0]?.runId === run.runId)
    this.notes = this.own.flatMap(({ notes }) => notes)
    if (problem !== undefined || !this.isWhole())
      throw namedError(
        'StoreError',
        `The record of run ${run.runId} ${problem ?? 'is damaged: its end is missing'}`,
      )
  }

  get begin(): BeginNote {
    return this.own.at(-1)!.notes[0]
  }

  get last(): BeginNote {
    return this.attempts.at(-1)!.notes[0]
  }

  get hasEnded(): boolean {
    return this.run.status === 'failed' || this.run.status === 'succeeded'
  }

  /** The calls of its last pause. */
  get pending(): PendingCall[] {
    return this.outcomes.findLast(({ pending }) => pending)?.pending ?? []
  }

  get hasPaused(): boolean {
    return this.pending.length > 0
  }

  /** Whether the chain's last run is paused or interrupted. */
  get isLastOpen(): boolean {
    const note = this.attempts.at(-1)!.notes.at(-1)!
    return note.kind !== 'outcome' || note.outcome.pending !== undefined
  }

  /** Undefined while it runs, or is interrupted. */
  get outcome(): CodeModeOutcome | undefined {
    if (!this.hasEnded && this.run.status !== 'paused') return undefined
    let outcome = this.outcomes.at(-1)
    if (!outcome || (this.hasEnded && outcome.pending)) {
      const message = 'This run was given up for a retry, which has taken over its writes and pending calls.'
      outcome = {
        success: false,
        logs: outcome?.logs ?? [],
        error: { name: 'AbortError', message },
        runId: this.run.runId,
      }
    }
    return this.hasPaused ? markPaused(outcome) : outcome
  }

  /** The run before it. */
  get retryOf(): string | undefined {
    return this.attempts[this.attempts.indexOf(this.own[0]!) - 1]?.notes[0].runId
  }

  private get outcomes(): CodeModeOutcome[] {
    return this.notes.flatMap((note) => (note.kind === 'outcome' ? note.outcome : []))
  }

  /** Checksums cannot show that whole chunks are gone from the end, and the run's status can. */
  private isWhole(): boolean {
    if (this.own.length === 0 || this.attempts.some(({ notes }) => notes[0]?.kind !== 'begin')) return false
    if (this.last.runId !== this.run.runId) return true
    if (this.run.status === 'paused') return this.notes.at(-1)?.kind === 'outcome' && this.isLastOpen
    return !this.hasEnded || !this.isLastOpen
  }
}
