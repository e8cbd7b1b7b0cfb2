// Keeps one run in a store: carries its chunks from the core to its journal, and closes that.
import { describeValue } from '../base/options.js'
import { regionOf } from '../base/region.js'
import type { TransportTraits } from '../base/traits.js'
import { Sequel } from '../core/constants.js'
import type { Caller, CodeInput } from '../run/caller.js'
import type { Decision } from '../run/decision.js'
import type { Keeper } from '../run/keeper.js'
import { givePermits } from '../run/permits.js'
import type { RunPlan } from '../run/plan.js'
import type { Run } from '../run/run.js'
import type { CodeModeStore, RunChange, RunSynopsis, SharedLimits, StoreScope } from '../stores/store.js'
import { serialize } from '../values/serialize.js'
import type { Chain } from './chain.js'
import { attendedRuns, findGuards, type Guard, type GuardQuery } from './guards.js'
import type { Journal } from './journal.js'
import { fromStore, storeError } from './store-errors.js'
import { resumeProblem, type Terms, toolsNamedIn } from './terms.js'
import type { Values } from './values.js'

/** A write's reply waits this long for an intent to share a commit with. */
const REPLY_DELAY_MS = 10
/** An outcome waits for the store as long as the run's timeout, but within these bounds. */
const CLOSING_MS = { least: 1000, most: 10_000 }
/** A run whose end the store has missed would be recovered as interrupted, so the host goes on trying. */
const CLOSING_DELAYS_MS = [100, 500, 2000, 5000, 10_000, 30_000, 60_000, 120_000]

/** `cm_run_summary`. */
interface Summary extends RunSynopsis {
  status: RunChange['status']
  guards: boolean
}

export interface Keeping {
  store: CodeModeStore
  scope: StoreScope
  values: Values
  runId: string
  input: CodeInput
  caller: Pick<Caller, 'conversation' | 'ledgerKey' | 'earlierRuns' | 'key' | 'isUnattended' | 'program'>
  journal: Journal
  /** For a resume or a retry, which has looked for its guards already. The chain's lease is held. */
  sequel?: { chain: Chain; guards: Guard[] }
  /** For a resume, by `callId`. */
  decisions?: ReadonlyMap<string, Decision>
}

export function guardQueryOf({
  scope,
  caller,
  journal,
}: Pick<Keeping, 'scope' | 'caller' | 'journal'>): GuardQuery {
  return { scope, ledgerKey: caller.ledgerKey, earlierRuns: caller.earlierRuns, journalId: journal.id }
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => void setTimeout(resolve, ms).unref?.())
}

export class RunKeeper implements Keeper {
  readonly hasStore = true
  readonly runId: string
  readonly journalId: string
  readonly isResume: boolean
  readonly sharedLimits: SharedLimits | undefined
  private readonly journal: Journal
  protected run!: Run
  /** The run goes on by replay. Any other resume is a restart. */
  private isExact = false
  /** Made only when they are stored, which most runs never are. */
  private terms: (() => Terms) | undefined
  private readonly decided: NonNullable<Terms['plan']> = []
  private oversizedResult: string | undefined
  private replyTimer: ReturnType<typeof setTimeout> | undefined
  private isSaveQueued = false
  /** The store has this run's status from this host. */
  private isStored = false
  /** Nothing but late replies and the end is committed any more. */
  private isClosing = false
  private closingAnyway: Promise<void> | undefined

  constructor(protected readonly keeping: Keeping) {
    const { runId, journal, sequel, store } = keeping
    this.runId = runId
    this.journal = journal
    this.journalId = journal.id
    this.isResume = sequel?.chain.run.runId === runId
    this.sharedLimits = store.sharedLimits
  }

  holdsWrites({ approval }: RunPlan): boolean {
    return this.isResume ? this.keeping.sequel!.chain.last.terms.plan !== undefined : approval === 'plan'
  }

  open(run: Run): void {
    const { sequel, input } = this.keeping
    const { core } = (this.run = run)
    if (!sequel) return givePermits(core, input)
    const { chain, guards } = sequel
    const { terms, pending } = chain.last
    // A preview has run on stand-ins, so its program starts again.
    const isPreview = terms.plan !== undefined && pending.length > 0
    this.isExact = this.isResume && !isPreview && terms.engine !== undefined && run.plan.traits !== undefined
    const kind = this.isExact ? Sequel.RESUME : this.isResume ? Sequel.RESTART : Sequel.RETRY
    core.load(kind, chain.attempts.length, chain.text)
    givePermits(core, input)
    this.journal.keepLease(() => this.save(true))
    if (this.isResume) this.decide(chain)
    this.giveGuards(guards)
  }

  begin(engine: TransportTraits['engine'] | undefined, seed: string): string {
    const { run, keeping } = this
    const earlier = this.isResume ? keeping.sequel!.chain.last.terms : undefined
    // Only now is the engine certain, as the default transport may have fallen back to another.
    const problem = earlier && resumeProblem(earlier, run, this.isExact)
    if (problem !== undefined)
      run.fail({
        name: 'ReplayError',
        message: `This host cannot go on with the run, which is as it was: ${problem}.`,
      })
    if (earlier) run.policy.inherit(earlier)
    if (this.isExact) return earlier!.seed
    const { code, skip, repeat } = keeping.input
    const { ledgerKey, earlierRuns, program } = keeping.caller
    const { catalog } = run.plan
    this.terms = () => ({
      ...{ code, skip, repeat, seed, engine, ledgerKey, earlierRuns, builtins: catalog.builtinNames },
      ...regionOf(run.request.region),
      program,
      writesBefore: this.writesBefore || undefined,
      tools: toolsNamedIn(code, catalog),
      plan: this.holdsWrites(run.plan) ? this.decided : undefined,
      ...run.policy.termsFor(toolsNamedIn(code, catalog)),
    })
    return seed
  }

  openLedger(): void {
    findGuards(this.keeping.store, guardQueryOf(this.keeping)).then(
      (guards) => this.giveGuards(guards),
      (thrown) => this.failWith(storeError(thrown)),
    )
  }

  save(isUrgent: boolean): void {
    if (!isUrgent && !this.isClosing)
      return void (this.replyTimer ??= setTimeout(() => this.save(true), REPLY_DELAY_MS))
    clearTimeout(this.replyTimer)
    this.replyTimer = undefined
    if (this.isSaveQueued) return
    this.isSaveQueued = true
    void this.journal.enqueue(() => {
      this.isSaveQueued = false
      return this.isClosing ? this.saveLateReplies() : this.saveProgress()
    })
  }

  keepResult(json: string): void {
    this.oversizedResult = json
  }

  close(needsChunk: boolean): Promise<void> | undefined {
    this.isClosing = true
    clearTimeout(this.replyTimer)
    this.journal.letLapse()
    const hasWork = needsChunk || this.journal.exists || this.oversizedResult !== undefined
    return hasWork ? this.closeJournal(needsChunk).finally(() => attendedRuns.delete(this.runId)) : undefined
  }

  async idle(): Promise<void> {
    await this.closingAnyway
    await this.journal.idle()
  }

  /** A restart skips the writes that the run has made, so the core does not count them. */
  private get writesBefore(): number {
    const chain = this.isResume ? this.keeping.sequel!.chain : undefined
    return (this.isExact ? chain?.last.terms.writesBefore : chain?.run.summary?.writes) ?? 0
  }

  private decide({ last, own }: Chain): void {
    const stray = new Map(this.keeping.decisions)
    for (const { id, callId } of last.pending) {
      const decision = stray.get(callId)
      if (stray.delete(callId)) this.decided.push([id, decision!])
    }
    const decided = (this.isExact && last.terms.plan) || this.decided
    for (const [id, decision] of decided) this.run.core.decide(id, JSON.stringify(decision))
    for (const { callId } of own.flatMap(({ decisions }) => decisions)) stray.delete(callId)
    if (stray.size === 0) return
    const first = describeValue(stray.keys().next().value)
    this.run.core.remark(
      `${stray.size} of the decisions named no pending call and had no effect. The first: ${first}.`,
    )
  }

  private giveGuards(guards: Guard[]): void {
    for (const { journal, evenIfFinished } of guards) this.run.core.addEarlier(evenIfFinished, journal)
    this.run.core.openLedger()
  }

  protected failWith({ name, message }: Error): void {
    this.isClosing = true
    this.run.core.letGo(JSON.stringify({ name, message }))
  }

  /** A chunk of the run's progress is durable. */
  protected noteStored(): void {}

  private nextChunk(): string {
    if (this.terms) this.run.core.setTerms(serialize(this.terms()) as string)
    this.terms = undefined
    return this.run.core.chunk()
  }

  /** A retry takes over from the run before it, which is given up if it had not ended. */
  private changeOfPredecessor(): RunChange[] {
    const chain = this.keeping.sequel?.chain
    if (!chain || this.isResume || this.isStored) return []
    const { runId, ending } = chain.last
    // Another run of the chain may have been deleted, and must not come back.
    if (!chain.isLastOpen && runId !== chain.run.runId) return []
    return [
      {
        runId,
        status: ending === 'finished' || ending === 'unfinished' ? 'succeeded' : 'failed',
        guards: null,
      },
    ]
  }

  private changes({ status, guards, ...summary }: Summary): RunChange[] {
    const { key, ledgerKey } = this.keeping.caller
    if (summary.writes !== undefined) summary.writes += this.writesBefore
    const callKey = this.isStored || this.isResume ? undefined : key
    const own = { runId: this.runId, status, callKey, guards: guards ? ledgerKey : null, summary }
    return [...this.changeOfPredecessor(), own]
  }

  /** Without a chunk it only renews the lease, and the run stays as it was. */
  private async saveProgress(): Promise<void> {
    const chunk = this.nextChunk()
    if (chunk === '' && !this.journal.exists) return
    if (!this.keeping.sequel) attendedRuns.add(this.runId)
    const runs = chunk === '' || this.isStored ? [] : this.changes({ status: 'running', guards: true })
    const failure = await this.journal.commit(chunk, runs)
    if (failure) return this.failWith(failure)
    this.journal.keepLease(() => this.save(true))
    if (chunk === '') return
    this.isStored = true
    this.run.core.committed()
    this.noteStored()
  }

  private saveLateReplies(): Promise<void> {
    return this.journal.appendLate(this.run.core.lateChunk())
  }

  private async closeJournal(needsChunk: boolean): Promise<void> {
    const { journal, run } = this
    const timeoutMs = Math.min(Math.max(run.request.timeout, CLOSING_MS.least), CLOSING_MS.most)
    const enqueueBounded = (
      step: () => Promise<Error | undefined | void>,
    ): Promise<Error | undefined | void> =>
      fromStore(() => journal.enqueue(step), timeoutMs).catch((thrown: Error) => thrown)
    if (this.oversizedResult !== undefined) await this.saveResult(this.oversizedResult, timeoutMs)
    if (!needsChunk) return void (journal.exists && (await enqueueBounded(() => journal.release())))

    let hasAnswered = false
    const failure = await enqueueBounded(async () => {
      const first = await this.saveEnd(this.nextChunk())
      const last = first && journal.isHeld ? await this.saveEnd('') : first
      hasAnswered = true
      return last && first
    })
    if (!failure) return
    run.core.noteUnsaved(failure.name, failure.message)
    // A retry needs the lease, so it is worth a wait, but only for a store that answers.
    const firstTry = enqueueBounded(() => this.closeAnyway(this.nextChunk()))
    if (hasAnswered) await firstTry
    this.closingAnyway = firstTry.then(() => this.keepClosing())
  }

  private summary(): Summary {
    return JSON.parse(this.run.core.summary() || '{"status":"failed","guards":true}') as Summary
  }

  private async saveEnd(chunk: string): Promise<Error | undefined> {
    const failure = await this.journal.commit(chunk, this.changes(this.summary()), true)
    if (!failure) this.run.core.committed()
    return failure
  }

  /** A store that takes no more bytes may still take the run's status. */
  private async closeAnyway(chunk: string): Promise<void> {
    if (this.journal.isHeld && !(await this.saveEnd(chunk))) return
    await this.saveLateReplies()
    const saysWhy = this.isStored && this.keeping.store.version === 2
    await this.journal.release(saysWhy ? this.changes({ ...this.summary(), isEndLost: true }) : [])
  }

  private async keepClosing(): Promise<void> {
    for (const delayMs of CLOSING_DELAYS_MS) {
      if (!this.journal.isHeld) return
      await sleep(delayMs)
      await this.journal.enqueue(() => this.closeAnyway(''))
    }
  }

  private async saveResult(json: string, timeoutMs: number): Promise<void> {
    const key = `result-${this.runId.slice(0, 8)}`
    this.oversizedResult = undefined
    const problem = await this.keeping.values
      .save(this.keeping.caller.conversation, key, json, { timeoutMs, labels: this.run.policy.met })
      .then(
        () => '',
        (thrown: Error) => thrown.message,
      )
    this.run.core.noteSavedResult(key, problem)
  }
}
