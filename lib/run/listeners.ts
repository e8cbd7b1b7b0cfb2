import type { CodeModeEvent } from '../base/events.js'
import { type Observation, observe } from './observe/observation.js'
import type { Observers, RunRequest } from './plan.js'

/** Gathers those who watch a run: the config's hooks, the caller's own listener, and tracers. */
export function observeRun(
  observers: Observers,
  id: string,
  { program, caller: { context, listener: ofCaller } }: RunRequest,
): Observation | undefined {
  const { id: toolId, recordArguments, onEvent, onTrace } = observers
  const listeners = {
    onEvent: [onEvent && ((event: CodeModeEvent) => onEvent(event, context)), ofCaller].filter(
      (listener) => listener !== undefined,
    ),
    onTrace: onTrace && ((trace: Parameters<typeof onTrace>[0]) => onTrace(trace, context)),
  }
  return observe({ id, toolId, program, recordArguments }, listeners, context)
}
