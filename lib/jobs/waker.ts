// What a host does with a job's wake-up.
import { messageOf, namedError } from '../base/objects.js'
import type { CodeModeError, CodeModeOutcome } from '../base/outcome.js'
import { Message } from '../core/constants.js'
import { Chain, DamagedRecord } from '../durable/chain.js'
import type { Storage } from '../durable/durable-call.js'
import type { Caller } from '../run/caller.js'
import { hasEnded } from '../stores/options.js'
import type { DueWakeUp, StoredRun, StoreScope } from '../stores/store.js'
import { type Errand, errand } from './errands.js'
import type { LiveJobs } from './live-jobs.js'
import type { JobSettings } from './options.js'
import {
  canResume,
  errorOfDamage,
  failUnread,
  givingUp,
  MAX_TRIES,
  nextTryAt,
  Tries,
  wasLost,
} from './recovery.js'

type Later = { atMs: number } | undefined

/** What cannot be done now is put off by half as long as it is overdue, within these bounds. */
const DELAY_MS = { least: 200, most: 60_000 }
const NO_HOST = 'No host could go on with the run within jobs.maxMs.'
/** These say nothing against the job, so they use up no try. */
const NOT_ITS_FAULT = ['ReplayError', 'StoreError', 'BusyError', 'AbortError']

function later({ dueAt }: Errand, mostMs = DELAY_MS.most): Later {
  return { atMs: Date.now() + Math.min(Math.max((Date.now() - dueAt) / 2, DELAY_MS.least), mostMs) }
}

export interface WakerParts {
  storage: Storage
  settings: JobSettings
  live: LiveJobs
  resume(runId: string, decisions: Record<string, never>, caller: Caller): Promise<CodeModeOutcome>
  callerFor(conversation: string): Promise<Caller>
}

export class Waker {
  constructor(private readonly parts: WakerParts) {}

  readonly handle = async ({ scope, payload, attempt }: DueWakeUp): Promise<Later> => {
    const due = payload as Errand
    try {
      return await this.serve(scope, due, attempt)
    } catch (thrown) {
      // A hook may throw one too, about some other run.
      if (!(thrown instanceof DamagedRecord) || thrown.runId !== due.runId) throw thrown
      return this.giveUpDamaged(scope, due, thrown)
    }
  }

  /** Its row alone. */
  async find(scope: StoreScope, runId: string): Promise<StoredRun | undefined> {
    const found = await this.parts.storage.store.list({ ...scope, runIdPrefix: runId, limit: 1 })
    return found.find((run) => run.runId === runId)
  }

  /** Whoever next loads the run, or carries it now, ends it with `error`. */
  requestEnd(scope: StoreScope, { runId, journalId }: StoredRun, error: CodeModeError): Promise<void> {
    const { store, core } = this.parts.storage
    const chunk = core.messageChunk(Message.END, Date.now(), runId, JSON.stringify(error))
    return store.append(scope, journalId, new TextEncoder().encode(chunk), [errand('end', runId)])
  }

  /** Loads a run whose end has been requested. False if it has not ended by that, as when another host has it. */
  async finish(scope: StoreScope, runId: string, caller?: Caller): Promise<boolean> {
    await this.parts.resume(runId, {}, caller ?? (await this.parts.callerFor(scope.conversation)))
    const run = await this.find(scope, runId)
    return !run || hasEnded(run)
  }

  private async serve(scope: StoreScope, due: Errand, attempt: number): Promise<Later> {
    const { storage, live } = this.parts
    const { leaseMs } = storage.store
    if (due.kind === 'outcome') return this.tell(scope, due)
    const run = await this.find(scope, due.runId)
    if (run?.status === 'running') {
      if (due.kind === 'run') return { atMs: Date.now() + leaseMs }
      // Its host may park it before hearing of the message, so this comes back until that is settled.
      await live.notify(run.runId)
      return later(due, leaseMs)
    }
    if (due.kind !== 'run') await live.unpin(due.runId)
    if (!run || hasEnded(run)) return undefined
    if (due.kind !== 'end') return canResume(run) ? this.wake(scope, run, due, attempt > 1) : undefined
    if (await this.finish(scope, run.runId)) return undefined
    await this.read(scope, run.runId) // Throws if its record is what stands in the way.
    return later(due)
  }

  private async read(scope: StoreScope, runId: string): Promise<Chain | undefined> {
    const { store, core } = this.parts.storage
    const stored = await store.read(scope, runId)
    return stored && new Chain(core, stored)
  }

  private async giveUpDamaged(scope: StoreScope, due: Errand, damage: DamagedRecord): Promise<Later> {
    const { storage, settings } = this.parts
    const tells = settings.onOutcome !== undefined
    if (!(await failUnread(storage, scope, due.runId, errorOfDamage(damage), tells))) return later(due)
    settings.onError(damage)
    return undefined
  }

  /** `isAgain`: an earlier delivery has come to nothing, and may have taken its host down. */
  private async wake(scope: StoreScope, run: StoredRun, due: Errand, isAgain: boolean): Promise<Later> {
    const { storage, settings, resume, callerFor } = this.parts
    const { runId } = run
    const retryAt = wasLost(run) ? nextTryAt(run, storage.store.leaseMs) : 0
    if (retryAt > Date.now()) return { atMs: retryAt }
    const caller = await callerFor(run.conversation)
    const tries = new Tries(storage, scope, runId)
    const isTry = wasLost(run) || isAgain
    const counted = isTry ? await tries.add() : {}
    if (!counted) return later(due)
    if ((counted.tries ?? 0) > MAX_TRIES) return void (await this.requestEnd(scope, run, givingUp(counted)))

    const { error } = await resume(runId, {}, caller).catch((thrown): Partial<CodeModeOutcome> => ({
      error: { name: 'ReplayError', message: messageOf(thrown) },
    }))
    if (!error || error.name === 'Running') return undefined
    const after = await this.find(scope, runId)
    if (after?.status === 'running') return later(due, storage.store.leaseMs)
    if (!after || !canResume(after)) return undefined

    // The run is as it was.
    const isItsFault = !NOT_ITS_FAULT.includes(error.name)
    if (error.name === 'BusyError' && !isTry) return later(due)
    await tries.note(error, isTry && !isItsFault)
    const problem = namedError(
      error.name,
      `Run ${runId} could not go on, and will be tried again. ${error.message}`,
    )
    if (isItsFault) throw problem
    if (error.name === 'ReplayError' && Date.now() > run.createdAt + settings.maxMs)
      return void (await this.requestEnd(scope, run, { ...error, message: `${NO_HOST} ${error.message}` }))
    if (error.name === 'ReplayError' || error.name === 'StoreError') settings.onError(problem)
    return later(due)
  }

  private async tell(scope: StoreScope, due: Errand): Promise<Later> {
    const { settings, callerFor } = this.parts
    const outcome = await this.read(scope, due.runId).then(
      (chain) => chain?.outcome,
      (thrown: unknown): CodeModeOutcome => {
        if (thrown instanceof DamagedRecord) return { success: false, logs: [], error: errorOfDamage(thrown) }
        throw thrown
      },
    )
    // A pause that someone has resumed meanwhile has no outcome, and needs no telling.
    if (!outcome) return undefined
    if (!settings.onOutcome) return later(due)
    await settings.onOutcome({ ...outcome, runId: due.runId }, (await callerFor(scope.conversation)).context)
    return undefined
  }
}
