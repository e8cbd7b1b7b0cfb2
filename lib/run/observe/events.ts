import type { CodeModeEvent } from '../../base/events.js'
import { quietly } from '../../base/hooks.js'
import type { Watcher } from './watcher.js'

export function eventWatcher(runId: string, onEvent: (event: CodeModeEvent) => unknown): Watcher {
  const tell = (event: CodeModeEvent): void => void quietly(() => onEvent(event))
  return {
    log: (message) => tell({ type: 'log', runId, message }),
    call({ id, tool, args }) {
      // A copy, so that a hook that redacts in place does not change the call.
      tell({
        type: 'call',
        runId,
        id,
        tool,
        args: args === undefined ? args : structuredClone(args),
      })
      return { end: (end) => tell({ type: 'result', runId, id, tool, ...end }) }
    },
    replyRefused(id, tool, error) {
      tell({ type: 'result', runId, id, tool, status: 'error', durationMs: 0, error })
    },
  }
}
