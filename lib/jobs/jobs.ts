// A code mode's `jobs`: listens for their wake-ups, and has what the application can do with them.
import type { Limits } from '../base/limits.js'
import { type Fields, namedError } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { pollingPause } from '../base/polling.js'
import { Message } from '../core/constants.js'
import { Chain } from '../durable/chain.js'
import { scopeOf, type Storage } from '../durable/durable-call.js'
import { notFoundError } from '../durable/refusals.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { DRAINING, type LiveRuns } from '../run/live-runs.js'
import type { WakingStore } from '../stores/features.js'
import { hasEnded } from '../stores/options.js'
import type { StoredRun, StoreScope, WakeUpHandler, WakeUpListener } from '../stores/store.js'
import { serialize } from '../values/serialize.js'
import { askStore } from './ask-store.js'
import { CANCELLED, errand, isJob } from './errands.js'
import { JobKeeper } from './job-keeper.js'
import { LiveJobs } from './live-jobs.js'
import type { JobSettings } from './options.js'
import { Waker, type WakerParts } from './waker.js'

const STILL_RUNNING =
  'The program is still going on in the background. Do not poll, and do not send it again.'

function checkText(owner: string, name: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') throw wrongOption(owner, name, 'a non-empty string', value)
}

/** The code mode's ways into a run. */
interface RunEntry extends Pick<WakerParts, 'resume'> {
  start(input: CodeInput, caller: Caller): Promise<CodeModeOutcome>
}

export class Jobs {
  private readonly store: WakingStore
  private readonly live: LiveJobs
  private readonly waker: Waker
  private readonly listeners: WakeUpListener[] = []

  constructor(
    private readonly storage: Storage,
    private readonly settings: JobSettings,
    private readonly mode: { limits: Limits; live: LiveRuns },
    private readonly entry: RunEntry,
    private readonly contextOf: (given: unknown) => Fields,
  ) {
    this.store = storage.store as WakingStore
    const live = (this.live = new LiveJobs(this.store, storage.tool))
    storage.keeperOf = (keeping) => new JobKeeper(keeping, settings, live)
    const callerFor = (conversation: string): Promise<Caller> => this.callerFor(conversation)
    this.waker = new Waker({ storage, settings, live, callerFor, resume: entry.resume })
  }

  /** Until the code mode drains. By default, for the wake-ups of its own runs. */
  listen(tool = this.storage.tool, handler: WakeUpHandler = this.waker.handle): void {
    this.listeners.push(
      this.store.listen(tool, handler, { onError: (error) => this.settings.onError(error) }),
    )
  }

  /** Resolves once the handlers under way have settled. */
  async stopListening(): Promise<void> {
    await Promise.all(this.listeners.map((listener) => listener.stop()))
  }

  /** For a code mode that another takes the place of. Resolves once it has no run left. */
  async retire(): Promise<void> {
    await this.stopListening()
    await this.mode.live.idle()
  }

  /** For work in the background. `conversation` is as the store has it, and empty for none. */
  async callerFor(conversation: string): Promise<Caller> {
    const context = this.contextOf(await this.settings.context?.(conversation))
    return { context, conversation: conversation || undefined, ledgerKey: conversation, isUnattended: true }
  }

  /** An abort of the application's request must not end a job that it has only started. */
  async start(input: CodeInput, caller: Caller): Promise<{ runId: string }> {
    if (this.mode.live.isDraining) throw namedError(DRAINING.name, DRAINING.message)
    const { abortSignal, ...context } = caller.context
    ;(abortSignal as AbortSignal | undefined)?.throwIfAborted()
    const { runId, error } = await this.entry.start(input, { ...caller, context, isUnattended: true })
    const isStored = runId !== undefined && runId !== input.retryOf && error?.name !== 'StoreError'
    if (isStored) return { runId }
    throw namedError(error!.name, error!.message)
  }

  async wait(runId: string, caller: Caller): Promise<CodeModeOutcome> {
    checkText('runs.wait', 'runId', runId)
    return this.outcomeOnce(runId, caller, async (run) => hasEnded(run) || run.status === 'paused')
  }

  /** Whether a run that has not ended or paused is a job, which needs nobody to resume it. */
  async willGoOn(runId: string, caller: Caller): Promise<boolean> {
    const run = await askStore(this.storage, () => this.waker.find(this.scopeOf(caller), runId))
    return run !== undefined && isJob(run)
  }

  /** As `wait`, for a caller who cannot wait for ever. After that time, or an abort, the outcome is `Running`. */
  async outcomeWithin(patienceMs: number, runId: string, caller: Caller): Promise<CodeModeOutcome> {
    const own = caller.context.abortSignal as AbortSignal | undefined
    const timeout = AbortSignal.timeout(patienceMs)
    const abortSignal = own ? AbortSignal.any([own, timeout]) : timeout
    return this.wait(runId, { ...caller, context: { abortSignal } }).catch((thrown) => {
      // Naming `timeout` here also keeps it from being collected, which `any` does not.
      if (!timeout.aborted && !own?.aborted) throw thrown
      return { ...refusal('Running', STILL_RUNNING), runId }
    })
  }

  async cancel(runId: string, caller: Caller): Promise<CodeModeOutcome> {
    checkText('runs.cancel', 'runId', runId)
    const scope = this.scopeOf(caller)
    const { abortSignal: _, ...context } = caller.context
    let isRequested = false
    return this.outcomeOnce(runId, caller, async (run) => {
      if (hasEnded(run)) return true
      // At once, so that it starts no write while the request is on its way to the store.
      this.live.get(runId)?.fail(CANCELLED)
      if (!isRequested) await askStore(this.storage, () => this.waker.requestEnd(scope, run, CANCELLED))
      isRequested = true
      if (run.status === 'running') await askStore(this.storage, () => this.live.notify(runId))
      else await this.waker.finish(scope, runId, { ...caller, context, isUnattended: true })
      return false
    })
  }

  async signal(runId: string, name: string, data: unknown, caller: Caller): Promise<boolean> {
    checkText('runs.signal', 'runId', runId)
    checkText('runs.signal', 'name', name)
    const { storage, store } = this
    const { limits } = this.mode
    const json = serialize(data, { subject: "a signal's data" }) ?? ''
    const bytes = new TextEncoder().encode(
      storage.core.messageChunk(Message.SIGNAL, Date.now(), JSON.stringify(name), json),
    )
    const scope = this.scopeOf(caller)
    const stored = await askStore(this.storage, () => store.read(scope, runId))
    if (!stored) throw notFoundError(runId)
    // A retry has taken over from the run that the sender knows, and hears its signals.
    const { isLastOpen, last } = new Chain(storage.core, stored)
    if (!isLastOpen || (last.runId === runId && hasEnded(stored.run))) return false
    const limit =
      bytes.length > limits.maxToolResultBytes
        ? 'maxToolResultBytes'
        : stored.bytes.length + bytes.length > limits.maxJournalBytes && 'maxJournalBytes'
    if (limit) {
      const what = limit === 'maxJournalBytes' ? "the run's record would then have" : 'it has'
      throw namedError(
        'LimitError',
        `The signal was not sent, as ${what} more than ${limits[limit]} bytes (limits.${limit}).`,
      )
    }
    await askStore(this.storage, () =>
      store.append(scope, stored.run.journalId, bytes, [errand('signal', last.runId)]),
    )
    return true
  }

  private scopeOf({ conversation }: Caller): StoreScope {
    return scopeOf(this.storage, conversation)
  }

  private async outcomeOnce(
    runId: string,
    caller: Caller,
    isThere: (run: StoredRun) => Promise<boolean>,
  ): Promise<CodeModeOutcome> {
    const scope = this.scopeOf(caller)
    const pause = pollingPause()
    for (;;) {
      ;(caller.context.abortSignal as AbortSignal | undefined)?.throwIfAborted()
      const run = await askStore(this.storage, () => this.waker.find(scope, runId))
      if (!run) throw notFoundError(runId)
      const stored =
        (await isThere(run)) && (await askStore(this.storage, () => this.store.read(scope, runId)))
      const outcome = stored && new Chain(this.storage.core, stored).outcome
      if (outcome) return outcome
      await pause()
    }
  }
}
