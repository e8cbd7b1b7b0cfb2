// Mirrors CM_SETTINGS in csrc/run.h.
import type { Limits } from '../limits.js'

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
  into[0] = run.timeout
  into[1] = limits.cpuTimeMs
  into[2] = run.memoryBytes
  into[3] = limits.maxProgramBytes
  into[4] = limits.maxCalls
  into[5] = limits.maxConcurrentCalls
  into[6] = limits.maxLogLines
  into[7] = limits.maxLogBytes
  into[8] = limits.maxArgumentBytes
  into[9] = limits.maxToolResultBytes
  into[10] = limits.maxResultBytes
  into[11] = limits.maxDepth
  into[12] = limits.maxImageBytes
  into[13] = run.programBytes ?? 0
  into[14] = (run.spentMs ?? 0) * 1000
  into[15] = run.reports ?? 0
  return into
}
