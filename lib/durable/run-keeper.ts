// Carries one run's chunks from the core to its journal, and closes that with the outcome.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { TransportTraits } from '../base/traits.js'
import { FrameType } from '../core/frames.js'
import type { Decision } from '../run/decision.js'
import type { Keeper, Question } from '../run/keeper.js'
import type { Run } from '../run/run.js'
import type { JournalCommit } from '../stores/store.js'
import { serialize } from '../values/serialize.js'
import { unsaved, withAdvice } from './advice.js'
import { type Chain, markPaused } from './chain.js'
import type { Journal } from './journal.js'
import { type DecisionNote, type Note, timeZone } from './notes.js'
import { fromStore, storeError } from './store-errors.js'
import type { Values } from './values.js'

/** A write's reply waits this long for an intent to share a commit with. */
const REPLY_DELAY_MS = 10
/** An outcome waits for the store as long as the run's timeout, but within these bounds. */
const CLOSING_MS = { least: 1000, most: 10_000 }

export interface KeeperTerms {
  runId: string
  code: string
  conversation: string | undefined
  journal: Journal
  values: Values
  callKey?: string
  /** For a resume or a retry. Its lease is held. */
  chain?: Chain
  /** For a resume. */
  decisions?: DecisionNote[]
}

export class RunKeeper implements Keeper {
  readonly runId: string
  readonly journalId: string
  readonly conversation: string | undefined
  readonly questions = new Map<string, Question>()
  readonly standing = new Map<string, Decision>()
  private readonly journal: Journal
  private readonly isResume: boolean
  private run: Run | undefined
  /** Made only when they are stored, which most runs never are. */
  private notes: (() => Note)[] = []
  private chunk: string | undefined
  private oversizedResult: string | undefined
  private replyTimer: ReturnType<typeof setTimeout> | undefined
  private isWanted: boolean
  private isSaveQueued = false
  /** The store has this run's status from this host. */
  private isStored = false

  constructor(private readonly terms: KeeperTerms) {
    const { runId, journal, chain, conversation, decisions = [] } = terms
    this.runId = runId
    this.journal = journal
    this.journalId = journal.id
    this.conversation = conversation
    this.isResume = chain?.run.runId === runId
    this.isWanted = chain !== undefined
    if (chain) journal.keepAlive(() => this.saveSoon())
    if (chain && this.isResume) this.recall([...chain.notes, ...decisions])
  }

  begin(run: Run, engine: TransportTraits['engine'] | undefined, offeredSeed: string): string {
    const { runId, code, chain, decisions = [] } = this.terms
    const seed = chain?.last.seed ?? offeredSeed
    const replays = this.isResume && engine !== undefined && chain?.last.engine === engine
    const builtins = run.plan.catalog.builtinNames
    this.run = run
    if (!replays)
      this.notes.push(() => ({ kind: 'begin', runId, code, seed, engine, timeZone: timeZone(), builtins }))
    for (const decision of decisions) this.notes.push(() => decision)
    if (chain) {
      const firstOwn = this.isResume ? chain.attempts.indexOf(chain.own[0]!) + 1 : 0
      run.feed(FrameType.HOST_HISTORY, firstOwn, Number(replays), chain.text)
      this.saveSoon()
    }
    return seed
  }

  take(type: number, detail: number, text: string): void {
    if (type === FrameType.RUN_CHUNK) this.chunk = text
    else if (type === FrameType.GATE_OVERSIZED) this.oversizedResult = text
    else if (detail !== 0 || !this.journal.isOpen) this.saveSoon()
    else this.replyTimer ??= setTimeout(() => this.saveSoon(), REPLY_DELAY_MS)
  }

  keepStanding(tool: string, decision: Decision): void {
    this.notes.push(() => ({ kind: 'decision', tool, ...decision }))
  }

  async close(given: CodeModeOutcome): Promise<CodeModeOutcome> {
    const { journal, run } = this
    const timeoutMs = Math.min(Math.max(run?.request.timeout ?? 0, CLOSING_MS.least), CLOSING_MS.most)
    const { chain } = this.terms
    if (this.oversizedResult !== undefined) await this.saveResult(given, timeoutMs)
    if (!this.isWanted && !given.pending) return given
    journal.letLapse()
    const advice = { chain, isResume: this.isResume, runId: run ? this.runId : chain?.run.runId }
    let outcome = withAdvice(given, advice)
    const failure = await fromStore(() => journal.enqueue(() => this.saveOutcome(outcome)), timeoutMs).then(
      () => journal.failure,
      (thrown: Error) => thrown,
    )
    // A retry that the store has never heard of is no run to go on from, and the one before it still is.
    if (failure && run)
      outcome = withAdvice(unsaved(given, failure), {
        ...advice,
        runId: this.isStored ? this.runId : chain?.run.runId,
      })
    return outcome.pending || (this.isResume && chain?.hasPaused) ? markPaused(outcome) : outcome
  }

  idle(): Promise<void> {
    return this.journal.idle()
  }

  /** A decision counts only for the arguments that it was about. */
  private recall(notes: Note[]): void {
    for (const note of notes) {
      if (note.kind === 'outcome') {
        for (const { callId, args } of note.outcome.pending ?? []) this.questions.set(callId, { args })
      } else if (note.kind === 'decision') {
        if (note.callId !== undefined) this.questions.set(note.callId, { args: note.args, decision: note })
        if (note.remaining && !this.standing.has(note.tool)) this.standing.set(note.tool, note)
      }
    }
  }

  private saveSoon(): void {
    clearTimeout(this.replyTimer)
    this.replyTimer = undefined
    this.isWanted = true
    if (this.isSaveQueued) return
    this.isSaveQueued = true
    void this.journal.enqueue(() => {
      this.isSaveQueued = false
      return this.journal.isOpen ? this.saveProgress() : this.saveLateReplies()
    })
  }

  private async saveProgress(): Promise<void> {
    const { journal, run } = this
    // Until there is an engine the run may yet be shed, and must then be as it was.
    if (!run) return journal.commit('', [])
    await this.commit('running')
    if (journal.failure) return run.fail({ name: journal.failure.name, message: journal.failure.message })
    journal.keepAlive(() => this.saveSoon())
    run.feed(FrameType.HOST_COMMITTED, 0, 0, '')
  }

  private async saveOutcome(outcome: CodeModeOutcome): Promise<void> {
    const { journal, run } = this
    clearTimeout(this.replyTimer)
    if (run && journal.isOpen) {
      this.notes.push(() => ({ kind: 'outcome', outcome }))
      await this.commit(outcome.pending ? 'paused' : outcome.success ? 'succeeded' : 'failed')
      if (!journal.failure) run.feed(FrameType.HOST_COMMITTED, 0, 0, '')
    }
    if (journal.failure) await this.saveLateReplies()
    await journal.release()
  }

  private saveLateReplies(): Promise<void> {
    return this.journal.appendLate(this.flush(true) ?? '')
  }

  private async commit(status: JournalCommit['runs'][number]['status']): Promise<void> {
    const { runId, callKey, chain } = this.terms
    const runs: JournalCommit['runs'] = []
    if (!this.isStored && chain?.isLastOpen && !this.isResume)
      runs.push({ runId: chain.last.runId, status: 'failed' })
    if (!this.isStored) runs.push({ runId, status, callKey })
    else if (status !== 'running') runs.push({ runId, status })
    try {
      for (const note of this.notes.splice(0))
        this.run?.feed(FrameType.HOST_NOTE, 0, 0, serialize(note()) as string)
      const text = this.flush(false)
      if (text === undefined) throw new Error('the record could not be written')
      await this.journal.commit(text, runs, status !== 'running')
      this.isStored ||= !this.journal.failure
    } catch (thrown) {
      this.journal.failure = storeError(thrown)
    }
  }

  private flush(isLate: boolean): string | undefined {
    this.run?.feed(FrameType.HOST_FLUSH, 0, Number(isLate), '')
    const { chunk } = this
    this.chunk = undefined
    return chunk
  }

  private async saveResult({ error }: CodeModeOutcome, timeoutMs: number): Promise<void> {
    if (!error) return
    const key = `result-${this.runId.slice(0, 8)}`
    const saving = this.terms.values.save(this.conversation, key, this.oversizedResult!, timeoutMs)
    this.oversizedResult = undefined
    error.message = await saving.then(
      () => `The result was saved: await loadValue("${key}") gives it to another program. ${error.message}`,
      (thrown: Error) => `${error.message} (It could not be saved. ${thrown.message})`,
    )
  }
}
