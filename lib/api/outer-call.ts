// Joins a framework's call that is delivered again to the run that it began, so that its writes are made once.
// This process remembers the calls under way. A store knows the others by their key, and without one their outcomes
// are kept here.
import { LRUCache } from 'lru-cache'
import type { StoredEntry } from '../adapters/shared/entry.js'
import { isOutOfReach, untilItRests } from '../adapters/shared/waiting.js'
import { MIB } from '../base/limits.js'
import { messageOf } from '../base/objects.js'
import { type CodeModeOutcome, refusal, wroteNothing } from '../base/outcome.js'
import { scopeOf, type Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'
import type { Caller } from '../run/caller.js'
import { hasEnded } from '../stores/options.js'
import type { StoredRun } from '../stores/store.js'

const MAX_KEPT = { max: 4096, maxSize: 16 * MIB }

/** Starts a run, and stores the caller's `key` with it. */
type Begin = (caller: Caller) => Promise<CodeModeOutcome>

/** The run is another delivery's, so an abort ends only the wait. */
function unlessAborted(outcome: Promise<CodeModeOutcome>, { context }: Caller): Promise<CodeModeOutcome> {
  const signal = context.abortSignal as AbortSignal | undefined
  const message = 'This call was aborted while it waited for its run, which goes on and may make its writes'
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(refusal('AbortError', message))
    if (signal?.aborted) giveUp()
    signal?.addEventListener('abort', giveUp)
    void outcome.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp))
  })
}

export class OuterCalls {
  private readonly underWay = new Map<string, Promise<CodeModeOutcome>>()
  /** As JSON. */
  private readonly ended = new LRUCache<string, string>({
    ...MAX_KEPT,
    sizeCalculation: (json) => json.length,
  })

  constructor(private readonly kept: { storage: Storage; stored: StoredEntry } | undefined) {}

  async joinOrBegin(caller: Caller, begin: Begin): Promise<CodeModeOutcome> {
    const { key, arrival = 'again' } = caller
    if (key === undefined) return begin(caller)
    const id = JSON.stringify([caller.conversation, key])
    const running = this.underWay.get(id)
    if (running)
      return arrival === 'first' ? begin({ ...caller, key: undefined }) : unlessAborted(running, caller)
    const known = arrival === 'again' && this.ended.get(id)
    if (known) return JSON.parse(known) as CodeModeOutcome

    const started = this.kept ? this.findOrBegin(caller, begin) : begin(caller)
    this.underWay.set(id, started)
    try {
      const outcome = await started
      if (!this.kept) this.ended.set(id, wroteNothing(outcome) ? undefined : JSON.stringify(outcome))
      return outcome
    } finally {
      this.underWay.delete(id)
    }
  }

  private async findOrBegin(caller: Caller, begin: Begin): Promise<CodeModeOutcome> {
    const { run, freeKey } = await this.find(caller)
    if (run) return this.join(run, caller)
    const outcome = await begin({ ...caller, key: freeKey })
    if (freeKey === undefined || !wroteNothing(outcome)) return outcome
    // If another host took the key meanwhile, the store or the ledger has stopped this run before its first write.
    const rival = await this.runWith(freeKey, caller)
    if (!rival || rival.runId === outcome.runId) return outcome
    if (caller.arrival !== 'first') return this.join(rival, caller)
    return isOutOfReach(outcome) ? begin({ ...caller, key: undefined }) : outcome
  }

  /** A stored key is unique, so the runs of calls that share one are numbered. */
  private async find(caller: Caller): Promise<{ run?: StoredRun; freeKey?: string }> {
    const { key, arrival = 'again' } = caller
    let last: StoredRun | undefined
    for (let count = 0; ; count++) {
      const numbered = count === 0 ? key! : `${key}-${count}`
      const run = await this.runWith(numbered, caller)
      if (!run) return arrival === 'again' && last ? { run: last } : { freeKey: numbered }
      if (arrival === 'first') return {}
      if (!hasEnded(run)) return { run }
      last = run
    }
  }

  /** A store that is down must not stop a program that only reads. */
  private async runWith(callKey: string, { conversation }: Caller): Promise<StoredRun | undefined> {
    const { storage } = this.kept!
    const query = { ...scopeOf(storage, conversation), callKey, limit: 1 }
    return (await fromStore(() => storage.store.list(query), storage.timeout / 2).catch(() => []))[0]
  }

  /** Waits while a host has the run, and takes it over if that host is lost. */
  private async join({ runId, status }: StoredRun, caller: Caller): Promise<CodeModeOutcome> {
    const { stored, storage } = this.kept!
    const outOfReach = (name: string, cause: string): CodeModeOutcome => ({
      ...refusal(name, `This call has begun run ${runId}, which may have made writes, but ${cause}`),
      runId,
    })
    try {
      // A job needs nobody to take it over, and may not end for days.
      if (await stored.jobs?.willGoOn(runId, caller)) {
        const waits = !caller.isUnattended && status !== 'waiting'
        return await stored.jobs!.outcomeWithin(waits ? storage.timeout : 0, runId, caller)
      }
      const run = await untilItRests(stored, runId, caller)
      if (run?.status === 'running')
        return outOfReach('AbortError', 'it was aborted while it waited for that')
      let outcome = run?.outcome ?? (await stored.resume(runId, {}, caller))
      // Another delivery was quicker to take it over.
      if (outcome.error?.name === 'BusyError')
        outcome = (await untilItRests(stored, runId, caller))?.outcome ?? outcome
      if (outcome.runId !== undefined || !isOutOfReach(outcome)) return outcome
      return outOfReach(outcome.error!.name, 'that run cannot be reached now. Go on with it as retryOf')
    } catch (thrown) {
      return outOfReach('StoreError', `its record cannot be read. ${messageOf(thrown)}`)
    }
  }
}
