// What a store adds to a code mode: finds the run that a call means, takes its lease, and has it run.
import { newId } from '../base/ids.js'
import { isObject, namedError } from '../base/objects.js'
import { describeValue, wrongOption } from '../base/options.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import type { Core } from '../core/core.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { type Decision, readDecision } from '../run/decision.js'
import type { Keeper } from '../run/keeper.js'
import type { LiveRuns } from '../run/live-runs.js'
import type { CodeModeStore, StoreScope } from '../stores/store.js'
import { Chain, markPaused } from './chain.js'
import { findGuards } from './guards.js'
import { Journal } from './journal.js'
import { busyError, CHECK_FIRST } from './refusals.js'
import { guardQueryOf, type Keeping, RunKeeper } from './run-keeper.js'
import { fromStore } from './store-errors.js'
import type { Terms } from './terms.js'
import type { Values } from './values.js'

export interface Storage {
  store: CodeModeStore
  values: Values
  core: Core
  live: LiveRuns
  /** The code tool's id. */
  tool: string
  timeout: number
  maxJournalBytes: number
  conversationOf(context: object | undefined): string | undefined
  /** Set by `jobs`. */
  keeperOf?(keeping: Keeping): Keeper
}

/** Throws only before there is a run to close the journal. `resumed` are the terms that the run began on. */
export type StartRun = (
  code: string,
  caller: Caller,
  keeper: Keeper,
  resumed?: Terms,
) => Promise<CodeModeOutcome>

interface Held {
  chain: Chain
  journal: Journal
}

/** Each retry adds its record to the journal, and reads all of it. */
const MAX_RECORDS_PER_CHAIN = 4
const SLEEPS_AS_JOB =
  'This host cannot go on with the run, which is as it was: it is a job that waits, and this code mode has no `jobs`.'
const OWN_ERRORS = ['StoreError', 'BusyError', 'NotFoundError', 'ValidationError', 'LimitError']

/** Runs without a conversation share one scope, in which only its id reaches a run. */
export function scopeOf({ tool }: Storage, conversation: string | undefined): StoreScope {
  return { tool, conversation: conversation ?? '' }
}

function readDecisions(given: unknown = {}): Map<string, Decision> {
  const wrong = (what: string, value: unknown): Error =>
    namedError('ValidationError', `resume: ${what}, got ${describeValue(value)}`)
  if (!isObject(given) || Symbol.iterator in given)
    throw wrong('the decisions must be an object by callId', given)
  return new Map(
    Object.entries(given).map(([callId, answer]) => {
      const decision = readDecision(answer)
      if (typeof decision !== 'string') return [callId, decision]
      throw namedError('ValidationError', `resume: the decision for ${describeValue(callId)} ${decision}`)
    }),
  )
}

function asOutcome(thrown: unknown): CodeModeOutcome {
  if (thrown instanceof Error && OWN_ERRORS.includes(thrown.name)) return refusal(thrown.name, thrown.message)
  throw thrown
}

/** One call of `execute` or `resume`. */
export class DurableCall {
  private readonly scope: StoreScope

  constructor(
    private readonly storage: Storage,
    private readonly start: StartRun,
    private readonly caller: Caller,
  ) {
    this.scope = scopeOf(storage, caller.conversation)
  }

  execute(input: CodeInput): Promise<CodeModeOutcome> {
    if (input.retryOf !== undefined) return this.retry(input, input.retryOf).catch(asOutcome)
    const runId = newId()
    const journal = new Journal(this.storage.store, this.scope, runId)
    return this.launch({ runId, input, journal, caller: this.caller })
  }

  resume(runId: unknown, decisions: unknown): Promise<CodeModeOutcome> {
    if (typeof runId === 'string') return this.resumeStored(runId, decisions).catch(asOutcome)
    return Promise.resolve(
      refusal('ValidationError', wrongOption('resume', 'runId', 'a string', runId).message),
    )
  }

  private launch(
    given: Omit<Keeping, 'store' | 'scope' | 'values'> & { caller: Caller },
    resumed?: Terms,
  ): Promise<CodeModeOutcome> {
    const { store, values, keeperOf } = this.storage
    const keeping = { ...given, store, scope: this.scope, values }
    const keeper: Keeper = keeperOf?.(keeping) ?? new RunKeeper(keeping)
    const outcome = this.start(given.input.code, given.caller, keeper, resumed)
    return keeper.answer?.(outcome) ?? outcome
  }

  private async retry(input: CodeInput, retryOf: string): Promise<CodeModeOutcome> {
    const held = await this.acquire(retryOf)
    if (!held) throw busyError(retryOf)
    if (held.chain.text.length <= MAX_RECORDS_PER_CHAIN * this.storage.maxJournalBytes)
      return this.startSequel(held, { runId: newId(), input, caller: this.caller })
    await this.release(held.journal)
    throw namedError(
      'LimitError',
      `Nothing ran: the records of run ${retryOf} and its retries have grown past ${MAX_RECORDS_PER_CHAIN} times limits.maxJournalBytes.`,
    )
  }

  private async resumeStored(runId: string, given: unknown): Promise<CodeModeOutcome> {
    const decisions = readDecisions(given)
    const held = await this.acquire(runId)
    const chain = held?.chain ?? (await this.read(runId))
    if (held?.chain.hasEnded) await this.release(held.journal)
    if (chain?.hasEnded) return chain.outcome!
    if (!held) throw busyError(runId)

    if (held.chain.run.status === 'waiting' && !this.storage.keeperOf) {
      await this.release(held.journal)
      return { ...refusal('ReplayError', SLEEPS_AS_JOB), runId }
    }

    const { terms } = held.chain.last
    // Whoever resumes it, its writes are those of the caller who began it.
    const { ledgerKey = this.caller.ledgerKey, earlierRuns, program } = terms
    const caller = { ...this.caller, ledgerKey, earlierRuns, program }
    const outcome = await this.startSequel(held, { runId, input: terms, caller, decisions }, terms)
    return held.chain.hasPaused ? markPaused(outcome) : outcome
  }

  private async startSequel(
    { chain, journal }: Held,
    keeping: Pick<Keeping, 'runId' | 'input' | 'decisions'> & { caller: Caller },
    resumed?: Terms,
  ): Promise<CodeModeOutcome> {
    const { store, timeout } = this.storage
    const { caller } = keeping
    const interruptedAt =
      resumed && chain.run.status === 'interrupted' ? chain.last.savedAt || undefined : undefined
    let running: Promise<CodeModeOutcome>
    try {
      const query = { ...guardQueryOf({ scope: this.scope, caller, journal }), interruptedAt }
      const guards = await fromStore(() => findGuards(store, query), timeout)
      running = this.launch({ ...keeping, journal, sequel: { chain, guards } }, resumed)
    } catch (thrown) {
      await this.release(journal)
      throw thrown
    }
    return running
  }

  private async read(runId: string): Promise<Chain | undefined> {
    const { store, core, timeout } = this.storage
    const stored = await fromStore(() => store.read(this.scope, runId), timeout)
    return stored && new Chain(core, stored)
  }

  /** Undefined while another holds the lease. */
  private async acquire(runId: string): Promise<Held | undefined> {
    const { store, core, timeout } = this.storage
    const journal = new Journal(store, this.scope, runId)
    const stored = await fromStore(() => journal.acquire(runId), timeout)
    if (stored === 'busy') return undefined
    if (!stored)
      throw namedError(
        'NotFoundError',
        `Nothing ran: this conversation has no run ${describeValue(runId)}. Its id may be wrong, or it has expired. ${CHECK_FIRST}`,
      )
    try {
      return { chain: new Chain(core, stored), journal }
    } catch (thrown) {
      await this.release(journal)
      throw thrown
    }
  }

  private release(journal: Journal): Promise<void> {
    return fromStore(() => journal.release(), this.storage.timeout).catch(() => undefined)
  }
}
