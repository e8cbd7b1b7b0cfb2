// What a run gives back.

export type CallStatus =
  /** The tool ran and its reply reached the program. */
  | 'ok'
  /** The tool ran and threw, or its reply was refused. */
  | 'error'
  /** The arguments were refused, so the tool did not run. */
  | 'invalid'
  /** The call was not approved, so the tool did not run. */
  | 'denied'
  /** The catalog has no such tool. */
  | 'not-allowed'
  /** The run ended while the tool was running: it may or may not have taken effect. */
  | 'aborted'
  /** The run ended before the call started. */
  | 'skipped'

/** It also has the plain fields of what was thrown, such as `status`. */
export interface CodeModeError {
  name: string
  message: string
  /** From 1, in the text as given, fence included. */
  line?: number
  column?: number
  snippet?: string
}

export interface CallCount {
  tool: string
  status: CallStatus
  count: number
}

export interface WriteRecord {
  tool: string
  /** Long values are cut short, here and in `result` and `error`. */
  args: unknown
  /** `done`: the tool returned. `failed`: it was refused. `unknown`: it may have taken effect. */
  state: 'done' | 'failed' | 'unknown'
  /** Of an `unknown` one, for `skip`, `repeat` and `runs.settle`. */
  callId?: string
  result?: unknown
  error?: { name: string; message: string }
}

export interface PendingCall {
  callId: string
  tool: string
  args: unknown
}

export interface CodeModeOutcome {
  success: boolean
  result?: unknown
  logs: string[]
  error?: CodeModeError
  /** Only when there are any. */
  warnings?: string[]
  /** Only on failure, so that a retry need not repeat a write. */
  calls?: CallCount[]
  /** On failure, or when one is not `done`: the writes that started, in that order. At most 8 KiB. */
  writes?: WriteRecord[]
  /** How many more there were. */
  writesOmitted?: number
  /** When the run is paused or unfinished, or a store has it. */
  runId?: string
  /** The calls for which a paused run waits. */
  pending?: PendingCall[]
  /** With `approval: 'plan'`, beside `pending`. Each caveat says why more writes may come than those. */
  plan?: { caveats: string[] }
  /** In a retry, the writes that were not made again. */
  replayed?: { tool: string; count: number }[]
  /** By function name, the types that replies were seen to have. */
  shapes?: Record<string, string>
}

export interface TracedCall {
  id: number
  tool: string
  /** Since the run began. */
  startMs: number
  durationMs: number
  argumentBytes: number
  resultBytes: number
  status: CallStatus
}

export interface CodeModeTrace {
  runId: string
  durationMs: number
  calls: TracedCall[]
}

/** @internal The outcome of a program that never began. */
export function refusal(name: string, message: string): CodeModeOutcome {
  return { success: false, logs: [], error: { name, message }, calls: [] }
}

/** @internal It failed, and can be run again as it is. */
export function wroteNothing({ success, writes = [], writesOmitted }: CodeModeOutcome): boolean {
  return !success && !writesOmitted && writes.every(({ state }) => state === 'failed')
}
