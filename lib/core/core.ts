// The C core as JavaScript drives it, whether it comes from the addon or from WebAssembly.
import type { RunFunctions } from './constants.js'
import type { Frame, FrameSink } from './frames.js'

/** The values of `cm_match` in csrc/base/base.h. */
export const Match = { NO: 0, YES: 1, BAD_PATTERN: 2, STOPPED: 3 } as const

/** Searches `subject` for a schema's pattern; without a subject, only compiles it. Returns a `Match`. */
export type PatternMatcher = (pattern: string, subject: string | undefined) => number

/** Opaque. Freed when it is collected. */
export type CompiledCatalog = object

/** Hears a run's events for its engine, and from the type `FIRST_NOTICE` on, its notices. */
export type RunListener = (extra: number, type: number, id: number, detail: number, text: string) => void

/** See csrc/run/run.h. Time comes from the monotonic clock of this thread. */
export interface CoreRun extends RunFunctions {
  /** Safe inside the listener. Every later call is ignored, and gives 0 or no text. */
  free(): void
}

/** See csrc/gate/gate.h. */
export interface CoreGate {
  /** Cuts a text that is past its cap short before copying it. */
  feed: FrameSink
  nextEvent(): Frame | undefined
  /** Ends the gate if the CPU time is used up. Milliseconds until the next check; Infinity once it has ended. */
  check(cpuMs: number): number
  textCap(type: number): number
  /** Safe inside `emit`. Every later call is ignored. */
  free(): void
}

/** A listener or `emit` is called after the C function has returned, in order and never inside itself. */
export interface Core {
  /** Throws an Error with the core's message when a tool or a schema is broken. */
  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog
  openRun(catalog: CompiledCatalog, settings: Float64Array, listener: RunListener): CoreRun
  openGate(catalog: CompiledCatalog, settings: Float64Array, emit: FrameSink, match: PatternMatcher): CoreGate
  /** `cm_journal_describe`. Throws when out of memory. */
  describeJournal(journal: string, wholeAttempt: number): string
  /** `cm_journal_add_verdict_chunk`. Throws when out of memory. */
  verdictChunk(isUndo: boolean, attempt: number, call: number, effect: number, json: string): string
  /** `cm_journal_add_message`. `name` has no line feed. */
  messageChunk(kind: number, atMs: number, name: string, json: string): string
}
