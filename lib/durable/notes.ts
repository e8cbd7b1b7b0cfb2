// What the host adds to a journal. The core carries these unread, and they are part of the stored format.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Decision } from '../run/decision.js'

/** The first of each attempt. */
export interface BeginNote {
  kind: 'begin'
  runId: string
  code: string
  seed: string
  /** The attempt can be replayed on an engine of this kind. */
  engine?: string
  timeZone?: string
  builtins: readonly string[]
}

/** About one call with the arguments that were shown, or without a `callId`, about a tool for the rest of the run. */
export interface DecisionNote extends Decision {
  kind: 'decision'
  tool: string
  callId?: string
  args?: unknown
}

/** The run has paused or ended. */
export interface OutcomeNote {
  kind: 'outcome'
  outcome: CodeModeOutcome
}

export type Note = BeginNote | DecisionNote | OutcomeNote

export function timeZone(): string | undefined {
  return typeof Intl === 'undefined' ? undefined : new Intl.DateTimeFormat().resolvedOptions().timeZone
}
