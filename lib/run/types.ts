// The public types of approval and of durable runs.
import type { CodeModeOutcome, PendingCall, WriteRecord } from '../base/outcome.js'
import type { RunStatus } from '../stores/store.js'
import type { ToolContext } from '../tools/types.js'

export interface ApprovalRequest {
  runId: string
  callId: string
  /** The tool's id. */
  tool: string
  /** After validation: what the tool will get. */
  args: unknown
  /** Why it is asked, unless the tool itself requires that: "/to has text from readInbox, which is untrusted". */
  reason?: string
  context: ToolContext
  /** Fires when the answer no longer matters: the run has ended, or another answer covers this call. */
  abortSignal: AbortSignal
}

export type ApprovalDecision =
  | boolean
  | {
      approved: boolean
      /** The program's error carries it. */
      reason?: string
      /** The same answer holds for this tool for the rest of the run. */
      remaining?: boolean
      /** Who decided, for the run's record. */
      by?: string
    }

/** `'pause'` needs a store. */
export type ApprovalAnswer = ApprovalDecision | 'pause'

export type Approver = (request: ApprovalRequest) => ApprovalAnswer | Promise<ApprovalAnswer>

export interface RunSummary {
  runId: string
  conversation: string
  status: RunStatus
  createdAt: Date
  updatedAt: Date
  /** Of a run that has failed. */
  error?: { name: string; message: string }
  /** How many writes it has started. */
  writes?: number
  /** In a list: gives the runs after this one. */
  cursor?: string
}

export interface RunListQuery {
  status?: RunStatus
  /** Default 100. */
  limit?: number
  /** Spans conversations. */
  all?: boolean
  /** Only runs that began at this time or later. */
  since?: Date | number | string
  /** That of the last run of the page before. */
  cursor?: string
}

export interface RecordedCall {
  callId: string
  tool: string
  args: unknown
  write: boolean
  /** `pending` waits for a decision. `skipped` never reached its tool. */
  state: WriteRecord['state'] | 'pending' | 'skipped'
  /** An earlier run had made this write, so it was not made again. */
  replayed?: boolean
  /** What became of its undo, if one was begun. */
  undo?: WriteRecord['state']
  result?: unknown
  error?: { name: string; message: string }
  /** On the run's clock, which stands still during a pause. */
  startMs: number
  durationMs: number
}

export interface RecordedDecision {
  callId: string
  approved: boolean
  reason?: string
  by?: string
  at: Date
}

export interface RunRecord extends RunSummary {
  code: string
  /** The run before it in its chain. */
  retryOf?: string
  calls: RecordedCall[]
  pending: PendingCall[]
  /** Oldest first. A call that `remaining` covered has one of its own. */
  decisions: RecordedDecision[]
  /** Once it has paused or ended. */
  outcome?: CodeModeOutcome
}

/** `context` is what `conversation` is given, as for the code tool. */
export interface CodeModeRuns {
  /** Newest first. */
  list(query?: RunListQuery, context?: object): Promise<RunSummary[]>
  get(runId: string, context?: object): Promise<RunRecord | undefined>
  /** False when there is no such run. Rejects with `BusyError` while it runs. */
  delete(runId: string, context?: object): Promise<boolean>
  /** Says what became of an `unknown` write or undo of the run or its retries, once you have checked. */
  settle(runId: string, callId: string, verdict: WriteVerdict, context?: object): Promise<void>
}

export interface WriteVerdict {
  state: 'done' | 'failed'
  /** What a `done` write would have returned. A retry and an undo get it. */
  result?: unknown
}

export interface UndoneWrite extends WriteRecord {
  callId: string
  /** Once an undo of it has been begun. Its `error` says why it is not `done`. */
  undo?: Pick<WriteRecord, 'state' | 'error'> & { callId: string }
  /** Why it stands. */
  reason?: string
}

/** Each write of a run and its retries that may have taken effect is in one list, last first. */
export interface UndoReport {
  /** Now, or by an earlier undo. */
  undone: UndoneWrite[]
  /** Their undo failed, or its outcome is unknown. */
  failed: UndoneWrite[]
  /** No undo was tried. */
  standing: UndoneWrite[]
}

export interface CodeModeValues {
  /** Undefined when the conversation has no such value. */
  get(key: string, context?: object): Promise<unknown>
  /** The keys, sorted. */
  list(context?: object): Promise<string[]>
  /** False when there was no such value. */
  delete(key: string, context?: object): Promise<boolean>
}

/** What a code mode with a `store` has. */
export interface DurableRuns {
  /** Goes on with a paused or interrupted run. `decisions` is by `callId`. */
  resume(
    runId: string,
    decisions: Record<string, ApprovalDecision>,
    context?: object,
  ): Promise<CodeModeOutcome>
  /** Undoes the done writes of a run and its retries, last first, each at most once. */
  undo(runId: string, context?: object): Promise<UndoReport>
  runs: CodeModeRuns
  values: CodeModeValues
  /** Removes all that is kept of a conversation. A run of it that is under way can make no further write. */
  erase(context?: object): Promise<void>
}

/** @internal A key, not enumerable, of the outcome that a caller's `key` finds: the run has paused at some time. */
export const HAS_PAUSED: unique symbol = Symbol.for('codemode-isolate.has-paused')
