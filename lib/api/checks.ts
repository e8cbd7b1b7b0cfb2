// Joins the checks to a code mode: what comes before a program runs, and what is learned from it.
import { messageOf } from '../base/objects.js'
import { LearnedShapes } from '../checks/learned-shapes.js'
import type { RunChecks } from '../checks/shapes.js'
import { TypeCheck } from '../checks/type-check.js'
import { Wait } from '../core/frames.js'
import { Check } from '../core/settings.js'
import { Values } from '../durable/values.js'
import type { Run } from '../run/run.js'
import { sideTool } from '../stores/features.js'
import type { Annotate } from './builtins.js'
import type { ModeSettings } from './config.js'
import type { Platform } from './platform.js'
import type { Toolset } from './toolset.js'

/** Of one conversation's shapes, or of the pool. */
const MAX_STORED_BYTES = 4 * 2 ** 20
/** Shapes are not worth a long wait for the store. */
const STORE_TIMEOUT_MS = 1000

export interface Learning {
  /** For runs whose tools can be searched. Others have nowhere to show a shape later. */
  checks: RunChecks
  annotate: Annotate
  forget(conversation: string): void
}

/** Undefined when shapes are turned off. */
export function learningOf(settings: ModeSettings): Learning | undefined {
  const { id, store, checks } = settings
  if (!(checks.flags & Check.SHAPES)) return undefined
  // A scope of its own, so that programs do not find the shapes among their values.
  const shelf = store && new Values(store, sideTool(id, 'shapes'), MAX_STORED_BYTES, STORE_TIMEOUT_MS)
  const shapes = new LearnedShapes(checks.poolsShapes, shelf)
  return {
    checks: {
      flags: checks.flags | Check.LEARN,
      learn: (seen, conversation) => shapes.learn(seen, conversation),
    },
    annotate: (found, conversation) => shapes.annotate(found, conversation),
    forget: (conversation) => shapes.forget(conversation),
  }
}

/** Throws when it cannot be had. */
export function typeCheckOf(
  owner: string,
  { checks }: ModeSettings,
  toolset: Toolset,
  { threads }: Platform,
): TypeCheck {
  if (!threads)
    throw new TypeError(
      `${owner}: checks.types needs Node's worker threads. Import ${owner} from codemode-isolate, which takes QuickJsCodeModeTransport too`,
    )
  return new TypeCheck(threads.compiler(owner), toolset, checks.flags)
}

/** Ends the run, or gives the preparer's facts where the transport will not. Never rejects. */
export type Inspection = (run: Run, isResume: boolean) => Promise<string | undefined>

/** Undefined when there is nothing to do before a run. Throws when the type check cannot be had. */
export function inspectionOf(
  owner: string,
  settings: ModeSettings,
  toolset: Toolset,
  platform: Platform,
  isForeign: boolean,
): Inspection | undefined {
  const { checks } = settings
  const { threads } = platform
  const typeCheck = checks.types && typeCheckOf(owner, settings, toolset, platform)
  const needsFacts = isForeign && threads && checks.flags & (Check.TEXT | Check.FIELDS)
  if (!typeCheck && !needsFacts) return undefined

  return async (run, isResume) => {
    const { program, limits } = run.request
    const { signal } = run.signal
    if (program.length > limits.maxProgramBytes) return undefined
    run.waitsFor(Wait.CHECK)
    try {
      // A paused run has passed once, and its tools may have changed since.
      if (typeCheck && !isResume) {
        const { error } = await typeCheck.check(program, run.plan.catalog.builtinNames, signal)
        if (error) run.fail(error)
      }
      return needsFacts && !run.ended ? (await threads.prepare(program, signal)).facts : undefined
    } catch (thrown) {
      if (!run.ended) run.warn(`The program ran unchecked, since the check failed: ${messageOf(thrown)}`)
      return undefined
    } finally {
      if (!run.ended) run.waitsFor(Wait.QUEUE)
    }
  }
}
