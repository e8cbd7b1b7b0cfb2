// What a hook or a tracer is told about a run.
import type { CallStatus, CodeModeOutcome } from '../../base/outcome.js'

export interface CallStart {
  id: number
  callId: string
  tool: string
  description?: string
  args?: unknown
}

export interface CallEnd {
  status: CallStatus
  durationMs: number
  result?: unknown
  error?: { name: string; message: string }
}

export interface CallWatch {
  /** Joins the tool's context. */
  context?: object
  /** Runs the call with this watch as the current one. */
  around?(perform: () => unknown): unknown
  end(end: CallEnd): void
}

export interface Watcher {
  call(start: CallStart): CallWatch
  /** The core refused the reply of a call that has already ended. Must not throw. */
  replyRefused?(id: number, tool: string, error: CallEnd['error']): void
  /** Must not throw. */
  log?(message: string): void
  finish?(outcome: CodeModeOutcome): void
}

export interface WatchedRun {
  id: string
  /** Of the code tool. */
  toolId: string
  program: string
  recordArguments: boolean
}
