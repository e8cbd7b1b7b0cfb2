// What frameworks throw to pause or to stop an agent. A program must never catch one as a tool's error.
import { type Fields, isObject, messageOf } from '../base/objects.js'
import { RunEnding } from './endings.js'
import type { CallScope } from './host-tool.js'

const TRIPWIRE = /^(TripWire|\w*GuardrailTripwireTriggered)$/
const OUTSIDE_GRAPH =
  /^(Called interrupt\(\) outside the context of a graph|No configurable found in config$)/

/** For a tool that pauses in its framework's way, half-way through its work. `what` says how. */
export function pauseEnding(what: string): RunEnding {
  return new RunEnding(
    'PauseError',
    `${what}, but a tool cannot suspend inside code mode. Mark the tool requireApproval and give the code mode ` +
      'a store or onApproval, or give the tool to the agent directly',
  )
}

export function tripwireEnding(signal: Fields, scope: CallScope): RunEnding {
  scope.caller.onSignal?.(signal)
  return new RunEnding('TripwireError', `A tripwire stopped the program: ${messageOf(signal)}`)
}

/** The last two are what LangGraph throws in place of an interrupt where no graph could pause. */
const isInterrupt = (thrown: Fields): boolean =>
  (thrown.is_bubble_up === true && 'interrupts' in thrown) ||
  thrown.lc_error_code === 'MISSING_CHECKPOINTER' ||
  OUTSIDE_GRAPH.test(messageOf(thrown))

function recognise(thrown: unknown, scope: CallScope): RunEnding | undefined {
  if (thrown instanceof RunEnding) return thrown
  if (!isObject(thrown)) return undefined
  // OpenAI's runner wraps what a tool of a nested agent throws.
  if (thrown.name === 'ToolCallError') return recognise(thrown.error, scope)
  if (typeof thrown.name === 'string' && TRIPWIRE.test(thrown.name)) return tripwireEnding(thrown, scope)
  if (thrown.name === 'MCPInputRequiredError') return pauseEnding('A tool asked TanStack AI for input')
  if (thrown.is_bubble_up === true) scope.caller.onSignal?.(thrown)
  if (isInterrupt(thrown)) return pauseEnding("A tool or onApproval called LangGraph's interrupt()")
  if (thrown.is_bubble_up !== true) return undefined
  return new RunEnding(
    'PauseError',
    `A tool threw LangGraph's ${String(thrown.name)}, which ends the program`,
  )
}

/** How the run ends, if `thrown` is such a signal. The caller's adapter is told of it. */
export function endingOf(thrown: unknown, scope: CallScope): RunEnding | undefined {
  try {
    return recognise(thrown, scope)
  } catch {
    // No framework's signal has a getter that throws.
    return undefined
  }
}
