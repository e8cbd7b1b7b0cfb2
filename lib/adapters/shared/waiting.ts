// Waits for a stored run that another call, perhaps on another host, is carrying.
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { Caller } from '../../run/caller.js'
import type { RunRecord } from '../../run/types.js'
import type { StoredEntry } from './entry.js'

const POLL_MS = { first: 20, longest: 500 }

/** The run is with another host, or the store is down. */
export function isOutOfReach({ error }: CodeModeOutcome): boolean {
  return error?.name === 'BusyError' || error?.name === 'StoreError'
}

/** The run, once it is not `running` or the caller has aborted. A lost host's run rests when its lease lapses. */
export async function untilItRests(
  stored: StoredEntry,
  runId: string,
  caller: Caller,
): Promise<RunRecord | undefined> {
  const signal = caller.context.abortSignal as AbortSignal | undefined
  for (let delayMs = POLL_MS.first; ; delayMs = Math.min(delayMs * 2, POLL_MS.longest)) {
    const run = await stored.runsOf(caller).get(runId)
    if (run?.status !== 'running' || signal?.aborted) return run
    await new Promise((resolve) => setTimeout(resolve, delayMs))
  }
}
