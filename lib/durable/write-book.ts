// The ledger's memory where there is no store: the writes of recent unfinished runs, as journals without reads.
import { GUARD_MS } from '../stores/features.js'

const MAX_RUNS = 10_000

/** A run and its retries. */
export interface Page {
  readonly journalId: string
  readonly conversation: string | undefined
  readonly runIds: string[]
  journal: string
  /** Whose writes it guards. Undefined once a retry has finished cleanly. */
  guards: string | undefined
  endedAt: number
  /** A retry is under way. */
  isBusy: boolean
}

export class WriteBook {
  /** Oldest first, as are the sets of `guarding`. */
  private readonly pages = new Set<Page>()
  private readonly byRun = new Map<string, Page>()
  private readonly guarding = new Map<string, Set<Page>>()
  private length = 0

  /** `maxLength` bounds all journals together. The newest is kept whatever its size. */
  constructor(private readonly maxLength: number) {}

  find(runId: string, conversation: string | undefined): Page | undefined {
    const page = this.byRun.get(runId)
    return page?.conversation === conversation ? page : undefined
  }

  /** The unfinished runs of a ledger key, and those among `runIds`, oldest first. */
  guardsOf(ledgerKey: string, runIds: readonly string[] = []): Page[] {
    if (this.pages.size === 0) return []
    const named = runIds.flatMap((runId) => this.find(runId, undefined) ?? [])
    return [...new Set([...named, ...(this.guarding.get(ledgerKey) ?? [])])]
      .filter(({ guards, endedAt }) => guards !== undefined && endedAt > Date.now() - GUARD_MS)
      .sort((one, other) => one.endedAt - other.endedAt)
  }

  /** A run has ended, as the last of its page. */
  add(page: Page, runId: string, chunk: string, guards: string | undefined): void {
    this.remove(page)
    Object.assign(page, { guards, endedAt: Date.now(), journal: page.journal + chunk })
    page.runIds.push(runId)
    this.pages.add(page)
    this.length += page.journal.length
    for (const each of page.runIds) this.byRun.set(each, page)
    if (guards !== undefined) this.guarding.set(guards, (this.guarding.get(guards) ?? new Set()).add(page))
    while (this.pages.size > 1 && (this.length > this.maxLength || this.byRun.size > MAX_RUNS))
      this.remove(this.leastNeeded(page))
  }

  appendLate(page: Page, chunk: string): void {
    page.journal += chunk
    if (this.pages.has(page)) this.length += chunk.length
  }

  /** One that guards nothing, or else one of the caller who takes most room, so that a flood costs only its own. */
  private leastNeeded(newest: Page): Page {
    const oldest = this.pages.values().next().value!
    if (oldest.guards === undefined || oldest.endedAt <= Date.now() - GUARD_MS) return oldest
    const isTooLong = this.length > this.maxLength
    let [chosen, most] = [oldest, 0]
    for (const pages of this.guarding.values()) {
      let room = pages.size
      if (isTooLong) for (const { journal } of pages) room += journal.length
      const first = pages.values().next().value!
      if (room > most && first !== newest) [chosen, most] = [first, room]
    }
    return chosen
  }

  private remove(page: Page): void {
    if (!this.pages.delete(page)) return
    this.length -= page.journal.length
    for (const runId of page.runIds) this.byRun.delete(runId)
    const siblings = page.guards === undefined ? undefined : this.guarding.get(page.guards)
    if (siblings?.delete(page) && siblings.size === 0) this.guarding.delete(page.guards!)
  }
}
