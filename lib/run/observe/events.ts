import type { CodeModeEvent } from '../../base/events.js'
import { callHook } from '../../base/hooks.js'
import type { Watcher } from './watcher.js'

export function eventWatcher(runId: string, onEvent: (event: CodeModeEvent) => unknown): Watcher {
  return {
    call({ id, tool, args }) {
      // A copy, so that a hook that redacts in place does not change the call.
      callHook(onEvent, {
        type: 'call',
        runId,
        id,
        tool,
        args: args === undefined ? args : structuredClone(args),
      })
      return { end: (end) => callHook(onEvent, { type: 'result', runId, id, tool, ...end }) }
    },
    replyRefused(id, tool, error) {
      callHook(onEvent, { type: 'result', runId, id, tool, status: 'error', durationMs: 0, error })
    },
  }
}
