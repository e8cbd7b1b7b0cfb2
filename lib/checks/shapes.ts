// The gate's report on the shapes of a run's replies, which csrc/checks/report.c writes.
import { type Fields, isObject } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'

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

function recordOf<Entry>(value: unknown, isEntry: (entry: unknown) => entry is Entry) {
  return isObject(value) && Object.values(value).every(isEntry) ? (value as Record<string, Entry>) : undefined
}

/** A helper process wrote it, so nothing is taken on trust. */
function readReport(json: string): { warned: boolean; shown?: Record<string, string>; learned?: SeenShapes } {
  try {
    const { warned, shown, learned } = JSON.parse(json) as Fields
    return { warned: warned === true, shown: recordOf(shown, isText), learned: recordOf(learned, isPair) }
  } catch {
    return { warned: false }
  }
}

/** Adds the shapes to an outcome that needs them, and passes them on to be learned. */
export function applyShapes(
  json: string,
  outcome: CodeModeOutcome,
  checks: RunChecks | undefined,
  conversation: string | undefined,
): Promise<void> | undefined {
  if (outcome.success && !outcome.warnings && !checks?.learn) return undefined
  const { warned, shown, learned } = readReport(json)
  const hasFailed = !outcome.success && !outcome.pending
  if (shown && (warned || hasFailed)) outcome.shapes = shown
  return learned && checks?.learn?.(learned, conversation)
}
