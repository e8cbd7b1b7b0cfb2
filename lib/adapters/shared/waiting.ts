// Waits for a stored run that another call, perhaps on another host, is carrying.
import type { CodeModeOutcome } from '../../base/outcome.js'
import { pollingPause } from '../../base/polling.js'
import type { Caller } from '../../run/caller.js'
import type { RunRecord } from '../../run/types.js'
import type { StoredEntry } from './entry.js'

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
  const pause = pollingPause()
  for (;;) {
    const run = await stored.runsOf(caller).get(runId)
    if (run?.status !== 'running' || signal?.aborted) return run
    await pause()
  }
}
