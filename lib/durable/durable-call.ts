// What a store adds to a code mode: finds the run that a call means, takes its lease, and has it run.
import { newId } from '../base/ids.js'
import { isObject, namedError } from '../base/objects.js'
import { describeValue, wrongOption } from '../base/options.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import type { Core } from '../core/core.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { readDecision } from '../run/decision.js'
import type { Keeper } from '../run/keeper.js'
import type { CodeModeStore, StoreScope } from '../stores/store.js'
import { Chain } from './chain.js'
import { Journal } from './journal.js'
import type { DecisionNote } from './notes.js'
import { type KeeperTerms, RunKeeper } from './run-keeper.js'
import { fromStore } from './store-errors.js'
import type { Values } from './values.js'

export interface Storage {
  store: CodeModeStore
  values: Values
  core: Core
  /** The code tool's id. */
  tool: string
  timeout: number
  maxJournalBytes: number
  conversationOf(context: object | undefined): string | undefined
}

/** Throws only before there is a run to close the journal. `builtins` are those that the program had when it first ran. */
export type Start = (
  code: string,
  caller: Caller,
  keeper: Keeper,
  builtins?: readonly string[],
) => Promise<CodeModeOutcome>

/** Each retry adds its record to the journal, and reads all of it. */
const MAX_RECORDS_PER_CHAIN = 4
const OWN_ERRORS = ['StoreError', 'BusyError', 'NotFoundError', 'ValidationError', 'LimitError']

/** Runs without a conversation share one scope, in which only its id reaches a run. */
export function scopeOf({ tool }: Storage, conversation: string | undefined): StoreScope {
  return { tool, conversation: conversation ?? '' }
}

export function busyError(runId: string): Error {
  return namedError(
    'BusyError',
    `Nothing ran, as run ${runId} or a retry of it is under way. Try again shortly.`,
  )
}

function readDecisions(given: unknown = {}): Map<string, Omit<DecisionNote, 'kind' | 'tool'>> {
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
  private readonly conversation: string | undefined
  private readonly scope: StoreScope

  constructor(
    private readonly storage: Storage,
    private readonly start: Start,
    private readonly caller: Caller,
  ) {
    this.conversation = caller.conversation
    this.scope = scopeOf(storage, this.conversation)
  }

  execute({ code, retryOf }: CodeInput): Promise<CodeModeOutcome> {
    const { key } = this.caller
    return retryOf === undefined ? this.begin(code, key) : this.retry(code, retryOf, key).catch(asOutcome)
  }

  resume(runId: unknown, decisions: unknown): Promise<CodeModeOutcome> {
    if (typeof runId === 'string') return this.resumeStored(runId, decisions).catch(asOutcome)
    return Promise.resolve(
      refusal('ValidationError', wrongOption('resume', 'runId', 'a string', runId).message),
    )
  }

  private begin(code: string, callKey?: string): Promise<CodeModeOutcome> {
    const runId = newId()
    return this.run({ runId, code, callKey, journal: new Journal(this.storage.store, this.scope, runId) })
  }

  private async retry(code: string, retryOf: string, callKey: string | undefined): Promise<CodeModeOutcome> {
    const { maxJournalBytes } = this.storage
    const held = await this.acquire(retryOf)
    if (!held) throw busyError(retryOf)
    if (held.chain.text.length <= MAX_RECORDS_PER_CHAIN * maxJournalBytes)
      return this.run({ ...held, runId: newId(), code, callKey })
    await this.release(held.journal)
    throw namedError(
      'LimitError',
      `Nothing ran: the records of run ${retryOf} and its retries have grown past ${MAX_RECORDS_PER_CHAIN} times limits.maxJournalBytes.`,
    )
  }

  private async resumeStored(runId: string, given: unknown): Promise<CodeModeOutcome> {
    const answers = readDecisions(given)
    const held = await this.acquire(runId)
    const chain = held?.chain ?? (await this.read(runId))
    if (held?.chain.hasEnded) await this.release(held.journal)
    if (chain?.hasEnded) return chain.outcome!
    if (!held) throw busyError(runId)

    const decisions = held.chain.pending.flatMap(({ callId, tool, args }): DecisionNote[] => {
      const answer = answers.get(callId)
      return answer ? [{ kind: 'decision', callId, tool, args, ...answer }] : []
    })
    for (const note of [...held.chain.notes, ...decisions])
      if (note.kind === 'decision') answers.delete(note.callId!)
    const outcome = await this.run(
      { ...held, runId, code: held.chain.begin.code, decisions },
      held.chain.begin.builtins,
    )
    const [stray] = answers.keys()
    if (stray !== undefined)
      (outcome.warnings ??= []).push(
        `${answers.size} of the decisions named no pending call and had no effect. The first: ${describeValue(stray)}.`,
      )
    return outcome
  }

  private run(
    terms: Omit<KeeperTerms, 'conversation' | 'values'>,
    builtins?: readonly string[],
  ): Promise<CodeModeOutcome> {
    const keeper = new RunKeeper({ ...terms, conversation: this.conversation, values: this.storage.values })
    try {
      return this.start(terms.code, this.caller, keeper, builtins)
    } catch (thrown) {
      if (terms.chain) void terms.journal.release()
      throw thrown
    }
  }

  private async read(runId: string): Promise<Chain | undefined> {
    const { store, core, timeout } = this.storage
    const stored = await fromStore(() => store.read(this.scope, runId), timeout)
    return stored && new Chain(core, stored)
  }

  /** Undefined while another holds the lease. */
  private async acquire(runId: string): Promise<{ chain: Chain; journal: Journal } | undefined> {
    const { store, core, timeout } = this.storage
    const journal = new Journal(store, this.scope, runId)
    const stored = await fromStore(() => store.acquire(this.scope, runId, journal.lease), timeout)
    if (stored === 'busy') return undefined
    if (!stored)
      throw namedError(
        'NotFoundError',
        `Nothing ran: this conversation has no run ${describeValue(runId)}. Its id may be wrong, or it has expired. Its writes may stand, so check them before you make them again.`,
      )
    journal.id = stored.run.journalId
    journal.exists = true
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
