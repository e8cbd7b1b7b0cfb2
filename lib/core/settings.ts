// What a run or a gate is opened with: see csrc/base/settings.h.
import type { Limits } from '../base/limits.js'
import { SETTING_NAMES } from './constants.js'

export { Check, Feature } from './constants.js'

export interface RunSettings {
  timeout: number
  memoryBytes: number
  programBytes?: number
  /** Of the timeout, before the run was opened. */
  spentMs?: number
  dormantAfterMs?: number
  jobMs?: number | undefined
  /** `Feature` flags. */
  features?: number
  /** `Check` flags. */
  checks?: number
}

type SettingName = (typeof SETTING_NAMES)[number]

export function settingsFor(limits: Limits, run: RunSettings): Float64Array {
  const ofRun: Record<Exclude<SettingName, keyof Limits>, number> = {
    timeoutMs: run.timeout,
    memoryBytes: run.memoryBytes,
    programBytes: run.programBytes ?? 0,
    spentUs: (run.spentMs ?? 0) * 1000,
    epochMs: Date.now(),
    dormantAfterMs: run.dormantAfterMs ?? 0,
    jobMs: run.jobMs ?? 0,
    features: run.features ?? 0,
    checks: run.checks ?? 0,
  }
  const values = new Float64Array(SETTING_NAMES.length)
  for (let at = 0; at < values.length; at++) {
    const name = SETTING_NAMES[at]!
    values[at] = ofRun[name as keyof typeof ofRun] ?? limits[name as keyof Limits]
  }
  return values
}
