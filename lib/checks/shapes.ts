// The gate's report on the shapes of a run's replies, which csrc/checks/report.c writes.
import { type Fields, isObject } from '../base/objects.js'

/** By function name: the type for the run's own conversation, and the one that holds only common words. */
export type SeenShapes = Record<string, [own: string, pooled: string]>

export interface RunChecks {
  /** `Check` flags. */
  flags: number
  /** Present with `Check.LEARN`. Must not reject. */
  learn?(seen: SeenShapes, conversation: string | undefined): Promise<void>
}

const isText = (value: unknown): value is string => typeof value === 'string'
const isPair = (value: unknown): value is [string, string] =>
  Array.isArray(value) && value.length === 2 && value.every(isText)

/** Passes them on to be learned. A helper process wrote the report, so nothing is taken on trust. */
export function learnShapes(
  report: string,
  checks: RunChecks | undefined,
  conversation: string | undefined,
): Promise<void> | undefined {
  let learned: unknown
  try {
    learned = (JSON.parse(report) as Fields).learned
  } catch {
    return undefined
  }
  const isSound = isObject(learned) && Object.values(learned).every(isPair)
  return isSound ? checks?.learn?.(learned as SeenShapes, conversation) : undefined
}
