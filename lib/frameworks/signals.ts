// What frameworks throw to pause or to stop an agent. A program must never catch one as a tool's error.
import { type Fields, isObject, messageOf } from '../base/objects.js'
import { RunEnding } from '../tools/endings.js'
import { pauseEnding } from '../tools/pause-ending.js'
import { report, tripwireEnding } from './shared/signals.js'

const TRIPWIRE = /^(TripWire|\w*GuardrailTripwireTriggered)$/
/** The last is what LangGraph throws in place of an interrupt where no graph could pause. */
const isInterrupt = (thrown: Fields): boolean =>
  (thrown.is_bubble_up === true && 'interrupts' in thrown) ||
  thrown.lc_error_code === 'MISSING_CHECKPOINTER' ||
  messageOf(thrown).startsWith('Called interrupt() outside the context of a graph')

/** How the run ends, if `thrown` is such a signal. The adapter that made `context` is told of it. */
export function endingOf(thrown: unknown, context?: object): RunEnding | undefined {
  if (thrown instanceof RunEnding) return thrown
  if (!isObject(thrown)) return undefined
  // OpenAI's runner wraps what a tool of a nested agent throws.
  if (thrown.name === 'ToolCallError') return endingOf(thrown.error, context)
  if (typeof thrown.name === 'string' && TRIPWIRE.test(thrown.name)) return tripwireEnding(thrown, context)
  if (thrown.name === 'MCPInputRequiredError') return pauseEnding('A tool asked TanStack AI for input')
  if (thrown.is_bubble_up === true) report(context, thrown)
  if (isInterrupt(thrown)) return pauseEnding("A tool or onApproval called LangGraph's interrupt()")
  if (thrown.is_bubble_up !== true) return undefined
  return new RunEnding(
    'PauseError',
    `A tool threw LangGraph's ${String(thrown.name)}, which ends the program`,
  )
}
