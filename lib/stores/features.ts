// What a code mode does with the parts of the store contract that a user's own store may lack.
import { DAY_MS } from '../base/limits.js'
import { hasEnded } from './options.js'
import type { CodeModeStore, StoredRun, StoreScope } from './store.js'

const VERSION_2_METHODS = ['deleteValue', 'erase'] as const
const WAKE_UP_METHODS = ['checkWakeUps', 'addWakeUp', 'removeWakeUp', 'listen'] as const

type With<Methods extends keyof CodeModeStore> = CodeModeStore & Required<Pick<CodeModeStore, Methods>>
export type Version2Store = With<(typeof VERSION_2_METHODS)[number]>
export type WakingStore = Version2Store & With<(typeof WAKE_UP_METHODS)[number]>

function needMethods(store: CodeModeStore, feature: string, methods: readonly (keyof CodeModeStore)[]): void {
  const missing: string[] = methods.filter((method) => typeof store[method] !== 'function')
  if (store.version !== 2) missing.unshift('version: 2')
  if (missing.length === 0) return
  throw new TypeError(
    `${feature} needs a store with ${missing.join(', ')}. MemoryStore, SqliteStore and PostgresStore have all ` +
      'that it needs. For a store of your own, see "Writing your own" in docs/stores.md.',
  )
}

export function needVersion2(store: CodeModeStore, feature: string): asserts store is Version2Store {
  needMethods(store, feature, VERSION_2_METHODS)
}

export function needWakeUps(store: CodeModeStore, feature: string): asserts store is WakingStore {
  needMethods(store, feature, [...VERSION_2_METHODS, ...WAKE_UP_METHODS])
  store.checkWakeUps!()
}

/** An unfinished run guards its writes for this long after it has ended. */
export const GUARD_MS = DAY_MS

export const isPastGuarding = (run: StoredRun): boolean =>
  hasEnded(run) && run.updatedAt < Date.now() - GUARD_MS

const NO_LIMIT = 2 ** 31 - 1

/** The unfinished runs of a scope that guard `ledgerKey`, newest first. */
export async function listGuarding(
  store: CodeModeStore,
  scope: StoreScope,
  ledgerKey: string,
): Promise<StoredRun[]> {
  // A key that is not its conversation's own spans conversations, as an MCP user's does.
  const among = scope.conversation === '' || scope.conversation === ledgerKey ? scope : { tool: scope.tool }
  if (store.version === 2)
    return store.list({ ...among, guards: ledgerKey, endedWithinMs: GUARD_MS, limit: NO_LIMIT })
  // Such a store has dropped the keys, so only the scope tells whose a run is, and only the status how it ended.
  if (scope.conversation !== ledgerKey) return []
  const runs = await store.list({ ...scope, limit: NO_LIMIT })
  const finishedJournals = new Set<string>()
  return runs.filter((run) => {
    if (run.status === 'succeeded') finishedJournals.add(run.journalId)
    return !finishedJournals.has(run.journalId) && !isPastGuarding(run)
  })
}

/** What a conversation keeps beside the values that its programs save. */
const SIDE_KINDS = ['programs', 'schedules', 'shapes', 'labels'] as const
export type SideKind = (typeof SIDE_KINDS)[number]

/** The kind goes with the tool's id, since a conversation can be any text and so could pose as another's side. */
export const sideTool = (tool: string, kind: SideKind): string => `${tool}\n${kind}`

export function sideScope({ tool, conversation }: StoreScope, kind: SideKind): StoreScope {
  return { tool: sideTool(tool, kind), conversation }
}

/** Labels go last, so that an erasure which fails half-way leaves no data without them. */
export async function eraseConversation(store: Version2Store, scope: StoreScope): Promise<void> {
  await store.erase(scope)
  for (const kind of SIDE_KINDS) await store.erase(sideScope(scope, kind))
}
