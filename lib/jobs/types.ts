// The public types of jobs.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { CodeInput } from '../run/caller.js'
import type { CodeModeRuns } from '../run/types.js'
import type { CallerContext } from '../tools/types.js'

export interface JobsOptions<Context extends object = CallerContext> {
  /** The context of a run that has been woken, for tools and hooks. Default: an empty one. */
  context?(conversation: string): Context | PromiseLike<Context>
  /** Hears of each end or pause that no caller was waiting for: at least once, on one host. A throw has it called again. */
  onOutcome?(outcome: CodeModeOutcome & { runId: string }, context: Context & CallerContext): unknown
  /** Hears of what went wrong in the background, which is tried again unless a record is damaged. Default: `console.warn`. */
  onError?(error: unknown): unknown
  /** How long a run may take in all, apart from pauses. Default 30 days. */
  maxMs?: number
}

/** Each rejects with `NotFoundError` when the conversation has no such run. */
export interface JobRuns extends CodeModeRuns {
  /** Gives the outcome once the run has ended or paused. The context's `abortSignal` ends the wait, not the run. */
  wait(runId: string, context?: object): Promise<CodeModeOutcome>
  /** Ends the run once its writes under way have, and gives the outcome. */
  cancel(runId: string, context?: object): Promise<CodeModeOutcome>
  /** Answers one `waitFor(name)` of the run, now or later. False when the run has ended. */
  signal(runId: string, name: string, data?: unknown, context?: object): Promise<boolean>
}

/** What a code mode with `jobs` has. */
export interface JobControls {
  /** Resolves once the store has the run. `onOutcome` hears how it ends. */
  start(input: CodeInput, context?: object): Promise<{ runId: string }>
  runs: JobRuns
}

export interface DrainOptions {
  /** How long the writes under way may take. Default: the timeout. */
  graceMs?: number
}
