// Keeps one run of a code mode that has no store. Only a run that leaves writes unfinished gets into the book.
import { newId } from '../base/ids.js'
import { describeValue } from '../base/options.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { Sequel } from '../core/constants.js'
import type { Caller, CodeInput } from '../run/caller.js'
import type { Keeper } from '../run/keeper.js'
import { givePermits } from '../run/permits.js'
import type { Run } from '../run/run.js'
import { busyError, CHECK_FIRST } from './refusals.js'
import type { Page, WriteBook } from './write-book.js'

class BookKeeper implements Keeper {
  readonly hasStore = false
  readonly isResume = false
  readonly runId = newId()
  readonly journalId: string
  private run!: Run

  /** `page` is that of the run which this one retries. */
  constructor(
    private readonly book: WriteBook,
    private readonly input: CodeInput,
    private readonly caller: Caller,
    private page?: Page,
  ) {
    this.journalId = page?.journalId ?? this.runId
  }

  open(run: Run): void {
    const { page } = this
    this.run = run
    if (page) {
      page.isBusy = true
      run.core.load(Sequel.RETRY, page.runIds.length, page.journal)
    }
    givePermits(run.core, this.input)
    if (page) this.openLedger()
  }

  begin(_engine: unknown, seed: string): string {
    return seed
  }

  openLedger(): void {
    for (const page of this.book.guardsOf(this.caller.ledgerKey, this.caller.earlierRuns))
      if (page !== this.page) this.run.core.addEarlier(false, page.journal)
    this.run.core.openLedger()
  }

  /** Without a store, only a reply that comes after the end is unsaved. */
  save(): void {
    if (this.page?.runIds.includes(this.runId)) this.book.appendLate(this.page, this.run.core.lateChunk())
  }

  close(needsChunk: boolean): undefined {
    if (this.page) this.page.isBusy = false
    const { core } = this.run
    const chunk = needsChunk ? core.chunk() : ''
    if (chunk === '') return
    const { journalId, runId, caller } = this
    const { conversation, ledgerKey } = caller
    const { guards = true } = JSON.parse(core.summary() || '{}') as { guards?: boolean }
    this.page ??= {
      journalId,
      conversation,
      runIds: [],
      journal: '',
      guards: undefined,
      endedAt: 0,
      isBusy: false,
    }
    this.book.add(this.page, runId, chunk, guards ? ledgerKey : undefined)
    core.committed()
  }
}

/** The keeper of a new run, or the outcome of one that must not begin. */
export function keeperInBook(book: WriteBook, input: CodeInput, caller: Caller): Keeper | CodeModeOutcome {
  const { retryOf } = input
  if (retryOf === undefined) return new BookKeeper(book, input, caller)
  const page = book.find(retryOf, caller.conversation)
  if (page?.isBusy) return refusal('BusyError', busyError(retryOf).message)
  if (page) return new BookKeeper(book, input, caller, page)
  return refusal(
    'NotFoundError',
    `Nothing ran: this conversation has no run ${describeValue(retryOf)}. Its id may be wrong, or it has been forgotten, as only recent runs of this process are remembered. ${CHECK_FIRST}`,
  )
}
