// Joins a framework's call that is delivered again to the run that it began, so that its writes are made once.
import type { StoredEntry } from '../adapters/shared/entry.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { scopeOf, type Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'
import type { Caller } from '../run/caller.js'

/** `begin` is for a call that has no run yet. It stores the caller's `key` with the run. */
export async function joinOrBegin(
  storage: Storage,
  stored: StoredEntry,
  caller: Caller,
  begin: () => Promise<CodeModeOutcome>,
): Promise<CodeModeOutcome> {
  const { store, timeout } = storage
  const query = { ...scopeOf(storage, caller.conversation), callKey: caller.key, limit: 1 }
  // A store that is down must not stop a program that only reads, and it refuses a key that is taken.
  const [begun] = await fromStore(() => store.list(query), timeout / 2).catch(() => [])
  if (!begun) return begin()
  const run = await stored
    .runsOf(caller)
    .get(begun.runId)
    .catch(() => undefined)
  return run?.outcome ?? stored.resume(begun.runId, {}, caller)
}
