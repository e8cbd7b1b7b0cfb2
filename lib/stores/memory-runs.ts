// The runs of a MemoryStore, and the indexes by which they are found.
import type { MemoryBudget, Resident } from './memory-budget.js'
import { hasEnded } from './options.js'
import { cursorOf, joinNames, readCursor, scopeName } from './records.js'
import { SortedLists, type Place } from './sorted-list.js'
import type { RunChange, RunQuery, RunStatus, StoredRun, StoreScope } from './store.js'

export interface MemoryJournal extends Resident {
  scope: StoreScope
  journalId: string
  chunks: Uint8Array[]
  runs: Set<MemoryRun>
  lease?: string
  leaseUntil: number
  /** Counts its holders. A run that was left `running` in an earlier term is interrupted. */
  term: number
  keptUntil: number
}

/** Its `time` is when it was made. */
export interface MemoryRun extends Place {
  journal: MemoryJournal
  runId: string
  status: RunChange['status']
  term: number
  updatedAt: number
  callKey?: string
  guards?: string
  /** JSON. */
  summary?: string
}

export const isLeased = (journal: MemoryJournal) => journal.leaseUntil > Date.now()

function statusOf({ status, term, journal }: MemoryRun): RunStatus {
  return status === 'running' && (term < journal.term || !isLeased(journal)) ? 'interrupted' : status
}

export function describe(run: MemoryRun): StoredRun {
  const { runId, journal, guards, summary } = run
  return {
    runId,
    journalId: journal.journalId,
    conversation: journal.scope.conversation,
    status: statusOf(run),
    createdAt: run.time,
    updatedAt: run.updatedAt,
    ...(guards !== undefined && { guards }),
    ...(summary !== undefined && { summary: JSON.parse(summary) }),
  }
}

type Filter = Pick<RunQuery, 'conversation' | 'status' | 'guards'>

/** The name of the shortest list that has all the runs which pass the filter. */
function listName(tool: string, { conversation, status, guards }: Filter): string {
  if (guards !== undefined) return joinNames(tool, 'guards', guards)
  const stored = status === 'interrupted' ? 'running' : (status ?? '')
  return conversation === undefined ? joinNames(tool, stored) : joinNames(tool, stored, conversation)
}

function listsOf({ journal, status, guards }: MemoryRun): string[] {
  const { tool, conversation } = journal.scope
  const filters: Filter[] = [{}, { status }, { conversation }, { conversation, status }]
  if (guards !== undefined) filters.push({ guards })
  return filters.map((filter) => listName(tool, filter))
}

function matches(run: MemoryRun, query: RunQuery): boolean {
  const allows = <T>(wanted: T | undefined, found: T) => wanted === undefined || wanted === found
  const endedMsAgo = hasEnded(run) ? Date.now() - run.updatedAt : 0
  return (
    allows(query.conversation, run.journal.scope.conversation) &&
    allows(query.status, statusOf(run)) &&
    allows(query.callKey, run.callKey) &&
    allows(query.guards, run.guards) &&
    run.runId.startsWith(query.runIdPrefix ?? '') &&
    endedMsAgo <= (query.endedWithinMs ?? Infinity)
  )
}

export class MemoryRuns {
  readonly #byId = new Map<string, MemoryRun>()
  readonly #byCallKey = new Map<string, MemoryRun>()
  readonly #lists = new SortedLists<MemoryRun>()
  #added = 0

  constructor(private readonly budget: MemoryBudget) {}

  find(scope: StoreScope, runId: string): MemoryRun | undefined {
    return this.#ifAlive(this.#byId.get(scopeName(scope, runId)))
  }

  findByCallKey(scope: StoreScope, callKey: string): MemoryRun | undefined {
    return this.#ifAlive(this.#byCallKey.get(scopeName(scope, callKey)))
  }

  list(query: RunQuery): StoredRun[] {
    const found: StoredRun[] = []
    for (const run of this.#candidates(query)) {
      if (found.length >= query.limit || run.time < (query.since ?? -Infinity)) break
      if (this.#ifAlive(run) && matches(run, query)) found.push({ ...describe(run), cursor: cursorOf(run) })
    }
    return found
  }

  journalsOf({ tool, conversation }: StoreScope): MemoryJournal[] {
    return Array.from(this.#candidates({ tool, conversation, limit: Infinity }), (run) => run.journal)
  }

  put(journal: MemoryJournal, { runId, status, callKey, guards, summary }: RunChange): void {
    const { scope, term } = journal
    const [name, now] = [scopeName(scope, runId), Date.now()]
    const known = this.#byId.get(name)
    const run = known ?? { journal, runId, status, term, time: now, ordinal: ++this.#added, updatedAt: now }
    const oldLists = known ? listsOf(known) : []
    Object.assign(run, { status, term, updatedAt: now })
    if (guards !== undefined) run.guards = guards ?? undefined
    if (summary !== undefined) run.summary = JSON.stringify(summary)
    const newLists = listsOf(run)
    for (const list of oldLists) if (!newLists.includes(list)) this.#lists.delete(list, run)
    for (const list of newLists) if (!oldLists.includes(list)) this.#lists.add(list, run)
    this.#byId.set(name, run)
    run.journal.runs.add(run)
    if (callKey === undefined || run.callKey !== undefined) return
    run.callKey = callKey
    this.#byCallKey.set(scopeName(scope, callKey), run)
  }

  forget(run: MemoryRun): void {
    const { scope, runs } = run.journal
    runs.delete(run)
    this.#byId.delete(scopeName(scope, run.runId))
    if (run.callKey !== undefined) this.#byCallKey.delete(scopeName(scope, run.callKey))
    for (const list of listsOf(run)) this.#lists.delete(list, run)
  }

  #candidates(query: RunQuery): Iterable<MemoryRun> {
    const { tool, conversation, callKey, before } = query
    if (conversation !== undefined && callKey !== undefined && before === undefined) {
      const run = this.#byCallKey.get(scopeName({ tool, conversation }, callKey))
      return run ? [run] : []
    }
    const place = before === undefined ? undefined : readCursor(before)
    return this.#lists.get(listName(tool, query))?.backwards(place) ?? []
  }

  #ifAlive(run: MemoryRun | undefined): MemoryRun | undefined {
    return run && this.budget.isAlive(run.journal) ? run : undefined
  }
}
