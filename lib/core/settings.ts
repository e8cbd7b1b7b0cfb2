// Mirrors csrc/base/settings.h.
import type { Limits } from '../base/limits.js'

export const Feature = {
  REPORTS_EVENTS: 1,
  REPORTS_TRACE: 2,
  KEEPS_RECORD: 4,
  DURABLE: 8,
  SAVES_RESULT: 16,
} as const
export const Check = {
  ARGUMENTS: 1,
  ARGUMENTS_STRICTLY: 2,
  TEXT: 4,
  FIELDS: 8,
  SHAPES: 16,
  LEARN: 32,
} as const

export interface RunSettings {
  timeout: number
  memoryBytes: number
  programBytes?: number
  /** Of the timeout, before the run was opened. */
  spentMs?: number
  /** `Feature` flags. */
  features?: number
  /** `Check` flags. */
  checks?: number
}

export function settingsFor(limits: Limits, run: RunSettings): Float64Array {
  return Float64Array.of(
    run.timeout,
    limits.cpuTimeMs,
    run.memoryBytes,
    limits.maxProgramBytes,
    limits.maxCalls,
    limits.maxConcurrentCalls,
    limits.maxLogLines,
    limits.maxLogBytes,
    limits.maxArgumentBytes,
    limits.maxToolResultBytes,
    limits.maxResultBytes,
    limits.maxDepth,
    limits.maxImageBytes,
    limits.maxJournalBytes,
    limits.maxValueBytes,
    run.programBytes ?? 0,
    (run.spentMs ?? 0) * 1000,
    run.features ?? 0,
    run.checks ?? 0,
  )
}
