// The ledger knows a job by its writes. One that sleeps before its first has none, so a model that sends the same
// program again would have the work done twice.
import { messageOf } from '../base/objects.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { Chain, DamagedRecord } from '../durable/chain.js'
import { scopeOf, type Storage } from '../durable/durable-call.js'
import { attendedRuns } from '../durable/guards.js'
import { toolsNamedIn } from '../durable/terms.js'
import type { Catalog } from '../core/catalog.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { hasEnded } from '../stores/options.js'
import type { StoredJournal, StoredRun } from '../stores/store.js'
import { askStore } from './ask-store.js'
import { isJob } from './errands.js'

/** A program is sent again within a few turns. */
const MAX_RUNS_LOOKED_AT = 20

function goesOnUnwritten(run: StoredRun): boolean {
  const goesOn = !hasEnded(run) && run.status !== 'paused' && isJob(run)
  return goesOn && !run.summary?.writes && !attendedRuns.has(run.runId)
}

function isOfProgram({ core }: Storage, stored: StoredJournal, code: string, caller: Caller): boolean {
  try {
    const { terms } = new Chain(core, stored).latest
    return terms.code === code && terms.ledgerKey === caller.ledgerKey && !terms.program
  } catch (thrown) {
    // That job will fail when it wakes, without a write.
    if (thrown instanceof DamagedRecord) return false
    throw thrown
  }
}

async function findTwin(storage: Storage, code: string, caller: Caller): Promise<string | undefined> {
  const { store } = storage
  const scope = scopeOf(storage, caller.conversation)
  const recent = await store.list({ ...scope, limit: MAX_RUNS_LOOKED_AT })
  const journals = await Promise.all(
    recent.filter(goesOnUnwritten).map(({ runId }) => store.read(scope, runId)),
  )
  return journals.find((stored) => stored && isOfProgram(storage, stored, code, caller))?.run.runId
}

/** The answer to a program that is already a job. What the application itself starts is meant. */
export async function outcomeOfTwin(
  storage: Storage,
  catalog: Catalog,
  { code, retryOf, repeat }: CodeInput,
  caller: Caller,
): Promise<CodeModeOutcome | undefined> {
  if (retryOf !== undefined || repeat?.length || caller.isUnattended || caller.program) return undefined
  const named = toolsNamedIn(code, catalog)
  const writes = catalog.tools.filter(({ id, write }) => write && named.includes(id)).map(({ id }) => id)
  if (writes.length === 0) return undefined
  let runId: string | undefined
  try {
    runId = await askStore(storage, () => findTwin(storage, code, caller))
  } catch (thrown) {
    return refusal('StoreError', `Nothing was started. ${messageOf(thrown)}`)
  }
  const message =
    'Nothing new was started: the same program is already going on in the background. Tell the user that it is under way. ' +
    `Only if they want it all done a second time, send it with ${JSON.stringify({ repeat: writes })}.`
  return runId === undefined ? undefined : { ...refusal('Running', message), runId }
}
