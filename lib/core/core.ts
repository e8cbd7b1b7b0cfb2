// The C core as JavaScript drives it, whether it comes from the addon or from WebAssembly.
import type { Frame, FrameSink } from './frames.js'

/** The values of `cm_match` in csrc/base/base.h. */
export const Match = { NO: 0, YES: 1, BAD_PATTERN: 2, STOPPED: 3 } as const

/** Searches `subject` for a schema's pattern; without a subject, only compiles it. Returns a `Match`. */
export type PatternMatcher = (pattern: string, subject: string | undefined) => number

/** Opaque. Freed when it is collected. */
export type CompiledCatalog = object

/** See csrc/run/run.h. Time comes from the monotonic clock of this thread. */
export interface CoreRun {
  /** Cuts a text that is past its cap short before copying it. Answers with a `Start`. */
  feed(type: number, id: number, detail: number, text: string): number
  /** Safe inside `emit`. Every later call is ignored. */
  free(): void
}

/** See csrc/gate/gate.h. */
export interface CoreGate extends CoreRun {
  nextEvent(): Frame | undefined
  /** Ends the gate if the CPU time is used up. Milliseconds until the next check; Infinity once it has ended. */
  check(cpuMs: number): number
  textCap(type: number): number
}

/** `emit` is called after the C function has returned, in order and never inside itself, so it may feed the core. */
export interface Core {
  /** Throws an Error with the core's message when a tool or a schema is broken. */
  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog
  openRun(catalog: CompiledCatalog, settings: Float64Array, emit: FrameSink): CoreRun
  openGate(catalog: CompiledCatalog, settings: Float64Array, emit: FrameSink, match: PatternMatcher): CoreGate
}
