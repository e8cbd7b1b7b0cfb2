// What a tool is given beside its input.
import { type Fields, isObject } from '../base/objects.js'
import { pauseEnding } from '../tools/signals.js'
import type { ToolContext } from '../tools/types.js'

/** They belong to the outer call, and would make a Mastra tool skip its validation. */
const WITHHELD = ['resumeData', 'suspendPayload']

function suspend(): never {
  throw pauseEnding("A tool called Mastra's suspend()")
}

/** A copy that keeps getters live, as a Mastra workflow's `state` is one. */
function withoutSuspension(scope: Fields): Fields {
  const properties: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(scope)
  for (const key of WITHHELD) delete properties[key]
  properties.suspend = { value: suspend, enumerable: true, writable: true, configurable: true }
  return Object.defineProperties({}, properties)
}

function canSuspend(scope: unknown): scope is Fields {
  return isObject(scope) && ('suspend' in scope || 'resumeData' in scope || 'suspendPayload' in scope)
}

/** The signal is an own, enumerable getter: it is made only for a tool that reads it, yet a spread keeps it. */
export function toolContext(outer: Fields, run: { readonly signal: AbortSignal }): ToolContext {
  let replacement: AbortSignal | undefined
  const context: ToolContext = {
    ...(canSuspend(outer) ? withoutSuspension(outer) : outer),
    get abortSignal() {
      return replacement ?? run.signal
    },
    set abortSignal(signal) {
      replacement = signal
    },
  }
  // TanStack AI's answer to the outer call's pause.
  if ('inputResponse' in outer) delete context.inputResponse
  if (canSuspend(context.agent)) context.agent = withoutSuspension(context.agent)
  if (canSuspend(context.workflow)) context.workflow = withoutSuspension(context.workflow)
  return context
}
