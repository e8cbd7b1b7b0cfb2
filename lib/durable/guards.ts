// Finds the stored runs whose writes a run must not repeat.
import { isPastGuarding, listGuarding } from '../stores/features.js'
import type { CodeModeStore, StoredJournal, StoredRun, StoreScope } from '../stores/store.js'
import { journalText } from './chain.js'

/** Of the runs that a caller's messages name, and of those that began while a run was interrupted. */
const MAX_RUNS_LOOKED_AT = 20

/**
 * New runs of this process whose callers still wait. They guard nothing yet: calls that a model makes side by side
 * are all meant, as they would be one after the other.
 */
export const attendedRuns = new Set<string>()

export interface GuardQuery {
  scope: StoreScope
  ledgerKey: string
  earlierRuns?: readonly string[] | undefined
  /** The run's own, which it has loaded already. */
  journalId: string
  /** Of a run that is recovered. Whoever did its work in the meantime did not mean it to be done again. */
  interruptedAt?: number | undefined
}

export interface Guard {
  journal: string
  evenIfFinished: boolean
}

/** Oldest first. */
export async function findGuards(store: CodeModeStore, query: GuardQuery): Promise<Guard[]> {
  const { scope, ledgerKey, earlierRuns = [], journalId, interruptedAt } = query
  const looksAtLater = interruptedAt !== undefined && scope.conversation !== '' && store.version === 2
  const [unfinished, later] = await Promise.all([
    listGuarding(store, scope, ledgerKey),
    looksAtLater ? store.list({ ...scope, since: interruptedAt + 1, limit: MAX_RUNS_LOOKED_AT }) : [],
  ])
  const isOther = (run: StoredRun): boolean =>
    run.journalId !== journalId && !(run.status === 'running' && attendedRuns.has(run.runId))
  const runIds = new Set([
    ...[...later, ...unfinished].filter(isOther).map(({ runId }) => runId),
    ...earlierRuns.slice(0, MAX_RUNS_LOOKED_AT),
  ])
  const byJournal = new Map<string, StoredJournal>()
  const conversations = new Map(unfinished.map(({ runId, conversation }) => [runId, conversation]))
  const read = (runId: string) =>
    store.read({ ...scope, conversation: conversations.get(runId) ?? scope.conversation }, runId)
  for (const stored of await Promise.all([...runIds].map(read)))
    if (stored && isOther(stored.run) && !isPastGuarding(stored.run))
      byJournal.set(stored.run.journalId, stored)
  const laterJournals = new Set(later.map((run) => run.journalId))
  return [...byJournal.values()]
    .sort((one, other) => one.run.createdAt - other.run.createdAt)
    .map((stored) => ({
      journal: journalText(stored),
      evenIfFinished: laterJournals.has(stored.run.journalId),
    }))
}
