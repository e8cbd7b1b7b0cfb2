// Mirrors CM_SETTINGS in csrc/run/run.h.
import type { Limits } from '../base/limits.js'

const SETTING_COUNT = 16

export const Report = { LOGS: 1, TRACE: 2 } as const

export interface RunSettings {
  timeout: number
  memoryBytes: number
  programBytes?: number
  /** Of the timeout, before the run reached the core. */
  spentMs?: number
  /** `Report` flags. */
  reports?: number
}

/** Making one takes longer than filling it, so a caller whose settings are read at once can use it again. */
export function newSettings(): Float64Array {
  return new Float64Array(SETTING_COUNT)
}

export function settingsFor(limits: Limits, run: RunSettings, into = newSettings()): Float64Array {
  into.set([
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
    run.programBytes ?? 0,
    (run.spentMs ?? 0) * 1000,
    run.reports ?? 0,
  ])
  return into
}
