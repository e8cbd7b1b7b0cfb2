// A program's calls, as a chat UI is told of them.
import type { CodeModeEvent } from '../../base/events.js'
import type { CallStatus } from '../../base/outcome.js'
import { shortened } from './plan-view.js'

const MAX_ARGUMENTS_LENGTH = 2000

/** Replies are left out: they may be large, and hold what the user must not see. */
export interface InnerCall {
  /** The same in each report of one call. */
  id: number
  tool: string
  /** Cut short if long. */
  args?: unknown
  status: 'running' | CallStatus
  durationMs?: number
  error?: { name: string; message: string }
}

/** A listener to a run's events that reports each call when it starts and when it ends. */
export function innerCallListener(report: (call: InnerCall) => unknown): (event: CodeModeEvent) => unknown {
  const running = new Map<number, InnerCall>()
  return (event) => {
    if (event.type === 'log') return undefined
    const { id, tool } = event
    if (event.type === 'call') {
      const call: InnerCall = {
        id,
        tool,
        args: shortened(event.args, MAX_ARGUMENTS_LENGTH),
        status: 'running',
      }
      running.set(id, call)
      return report(call)
    }
    const { status, durationMs, error } = event
    const started = running.get(id)
    running.delete(id)
    const cause = error && { error: { name: error.name, message: error.message } }
    return report({ ...started, id, tool, status, durationMs, ...cause })
  }
}
