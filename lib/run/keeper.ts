// What a run needs of whoever keeps its journal: a store, or without one the book of unfinished runs.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { TransportTraits } from '../base/traits.js'
import type { SharedLimits } from '../stores/store.js'
import type { RunPlan } from './plan.js'
import type { Run } from './run.js'

export interface Keeper {
  readonly runId: string
  /** The first run of its chain, which its calls are named after. */
  readonly journalId: string
  /** Then the run can pause, and its writes wait for their intents. */
  readonly hasStore: boolean
  /** The program has started before, in another engine or on another host. */
  readonly isResume: boolean
  readonly sharedLimits?: SharedLimits | undefined
  /** How long the run may go on as a job. */
  readonly jobMs?: number
  /** Whether its writes need an approved plan. A resumed run keeps to what it began with. */
  holdsWrites?(plan: RunPlan): boolean
  /** The run has been made, and has had no engine. */
  open(run: Run): void
  /**
   * Its first engine is about to be attached; `engine` is undefined where nothing can be replayed. Gives the seed
   * to use: the one that the run began with, or else the one that is offered.
   */
  begin(engine: TransportTraits['engine'] | undefined, seed: string): string
  /** The notices NEEDS_LEDGER and UNSAVED. */
  openLedger(): void
  save(isUrgent: boolean): void
  /** The notice UNATTENDED. */
  unattend?(): void
  /** What the caller gets: the run's outcome, or sooner that it goes on. */
  answer?(outcome: Promise<CodeModeOutcome>): Promise<CodeModeOutcome>
  /** The JSON of a result that is too large for the model. */
  keepResult?(json: string): void
  /** The run has ended. `needsChunk` is the detail of that notice. Never rejects. */
  close(needsChunk: boolean): Promise<void> | undefined
  /** Resolves when it has stored, or given up on, all that it has been told of. */
  idle?(): Promise<void>
}
