// A code mode, made ready to be served.
import { type Entry, entryOf } from '../shared/entry.js'
import type { ServedCodeMode } from '../shared/code-mode.js'
import { isObject } from '../../base/objects.js'
import { wrongOption } from '../../base/options.js'
import type { DirectTool } from './direct.js'

export interface Offer {
  mode: ServedCodeMode
  entry: Entry
  direct?: readonly DirectTool[]
  /** What the model must know before anything else. */
  notice?: string
  /** Present when somebody can decide a run that pauses. */
  pausing?: { howToDecide(runId: string): string }
  /**
   * Runs pause for each question, and go on with its answer. Only then are serial calls asked about together, since a live
   * run has one of them out at a time. It needs a transport that replays exactly.
   */
  pausesToAsk?: boolean
  /** What to add to the refusal when nobody can be asked, and the run cannot pause. */
  cannotAskAdvice?: string
}

export function offerOf(mode: ServedCodeMode): Offer {
  const entry = entryOf(mode.tool)!
  return { mode, entry, pausing: entry.stored && { howToDecide: () => 'A person must decide them.' } }
}

export function checkedOffer(owner: string, codeMode: ServedCodeMode): Offer {
  const entry = isObject(codeMode?.tool) ? entryOf(codeMode.tool) : undefined
  if (entry && (entry.toolsVary || typeof codeMode.instructions === 'string')) return offerOf(codeMode)
  throw wrongOption(owner, 'its argument', 'what createCodeMode returned', codeMode)
}
