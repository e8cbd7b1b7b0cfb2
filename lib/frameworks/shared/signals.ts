// Takes a framework's signal from an inner tool to the adapter, which throws it again where that is safe.
import { type Fields, messageOf } from '../../base/objects.js'
import { RunEnding } from '../../tools/endings.js'

/** In a context: an array that collects the signals. */
export const SIGNALS: unique symbol = Symbol.for('codemode-isolate.signals')

export function report(context: object | undefined, signal: Fields): void {
  ;(context as { [SIGNALS]?: Fields[] } | undefined)?.[SIGNALS]?.push(signal)
}

export function tripwireEnding(signal: Fields, context: object | undefined): RunEnding {
  report(context, signal)
  return new RunEnding('TripwireError', `A tripwire stopped the program: ${messageOf(signal)}`)
}
