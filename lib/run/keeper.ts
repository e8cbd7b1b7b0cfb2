// What a run needs of whoever keeps it in a store.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { TransportTraits } from '../base/traits.js'
import type { Decision } from './decision.js'
import type { Run } from './run.js'

/** A call that was pending before a resume. */
export interface Question {
  /** As they were shown. */
  args: unknown
  decision?: Decision
}

export interface Keeper {
  readonly runId: string
  /** The first run of its chain, which its calls are named after. */
  readonly journalId: string
  readonly conversation: string | undefined
  /** By `callId`. */
  readonly questions: ReadonlyMap<string, Question>
  /** By tool, the answers that hold for the rest of the run. */
  readonly standing: ReadonlyMap<string, Decision>
  /**
   * The run's first engine is about to be attached; `engine` is undefined where nothing can be replayed.
   * Gives the seed to use: the chain's, or else the one that is offered.
   */
  begin(run: Run, engine: TransportTraits['engine'] | undefined, seed: string): string
  /** RUN_UNSAVED, RUN_CHUNK or GATE_OVERSIZED. */
  take(type: number, detail: number, text: string): void
  keepStanding(tool: string, decision: Decision): void
  /** Stores the outcome, and gives it as the caller is to have it. Never rejects. */
  close(outcome: CodeModeOutcome): Promise<CodeModeOutcome>
  /** Resolves when it has stored, or failed to store, all that it has been told of. */
  idle(): Promise<void>
}
