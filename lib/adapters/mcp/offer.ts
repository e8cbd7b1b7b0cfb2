// A code mode, made ready to be served.
import { SERVED, type Served } from '../shared/served.js'
import type { CodeMode } from '../shared/code-mode.js'
import { wrongOption } from '../../base/options.js'
import { DURABLE_RUNS, type DurableRuns } from '../../run/types.js'

export interface Offer {
  mode: CodeMode
  /** Absent for a code mode that was put together by hand, whose programs may lack search. */
  served?: Served
  /** What the model must know before anything else. */
  notice?: string
  /** Present when somebody can decide a run that pauses. */
  pausing?: { durable: DurableRuns; howToDecide(runId: string): string }
  /**
   * Runs pause for each question, and go on through this. Only then are serial calls asked about together, since a live
   * run has one of them out at a time. It needs a transport that replays exactly.
   */
  resumeAfterAsking?: DurableRuns['resume']
  /** What to add to the refusal when nobody can be asked, and the run cannot pause. */
  cannotAskAdvice?: string
}

export function offerOf(mode: CodeMode): Offer {
  const served = (mode as { [SERVED]?: Served })[SERVED]
  const durable = (mode.tool as { [DURABLE_RUNS]?: DurableRuns })[DURABLE_RUNS]
  return { mode, served, pausing: durable && { durable, howToDecide: () => 'A person must decide them.' } }
}

export function checkedOffer(owner: string, codeMode: CodeMode): Offer {
  if (typeof codeMode?.tool?.execute !== 'function' || typeof codeMode.instructions !== 'string') {
    throw wrongOption(owner, 'its argument', 'what createCodeMode returned', codeMode)
  }
  return offerOf(codeMode)
}
