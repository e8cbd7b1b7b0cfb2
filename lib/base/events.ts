// What `onEvent` hears.
import type { CallStatus } from './outcome.js'

export interface CallEvent {
  type: 'call'
  runId: string
  /** The same in the call's result and in the trace. */
  id: number
  tool: string
  /** Absent when the call was refused before it reached the host. */
  args?: unknown
}

export interface ResultEvent {
  type: 'result'
  runId: string
  id: number
  tool: string
  status: CallStatus
  durationMs: number
  result?: unknown
  error?: { name: string; message: string }
}

export interface LogEvent {
  type: 'log'
  runId: string
  message: string
}

export type CodeModeEvent = CallEvent | ResultEvent | LogEvent
