// `mode.runs`: the stored runs, for the application.
import { messageOf } from '../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../base/options.js'
import type { CodeModeRuns, RecordedCall, RunListQuery, RunRecord, RunSummary } from '../run/types.js'
import { needVersion2 } from '../stores/features.js'
import type {
  CodeModeStore,
  RunQuery,
  RunStatus,
  RunSynopsis,
  StoredRun,
  StoreScope,
} from '../stores/store.js'
import { type Attempt, Chain } from './chain.js'
import { scopeOf, type Storage } from './durable-call.js'
import { busyError } from './refusals.js'
import { settle } from './settle.js'
import { fromStore } from './store-errors.js'

const MAX_SEARCHED = 1000
const STATUSES: readonly RunStatus[] = ['running', 'paused', 'waiting', 'interrupted', 'failed', 'succeeded']
const STARTED: readonly RecordedCall['state'][] = ['done', 'failed', 'unknown']

function summaryOf(run: StoredRun, { error, writes }: RunSynopsis): RunSummary {
  const { runId, conversation, status, createdAt, updatedAt, cursor } = run
  return {
    runId,
    conversation,
    status,
    createdAt: new Date(createdAt),
    updatedAt: new Date(updatedAt),
    ...(error && { error }),
    ...(writes !== undefined && { writes }),
    ...(cursor !== undefined && { cursor }),
  }
}

function synopsisOf({ outcome, run, latest }: Chain, calls: RecordedCall[]): RunSynopsis {
  const writes = calls.filter(
    ({ write, state, replayed }) => write && !replayed && STARTED.includes(state),
  ).length
  const error = run.status === 'failed' ? outcome?.error : undefined
  return {
    writes: writes + (latest.terms.writesBefore ?? 0),
    error: error && { name: error.name, message: error.message },
  }
}

function readSince(since: unknown): number | undefined {
  const ms = since instanceof Date ? since.getTime() : typeof since === 'string' ? Date.parse(since) : since
  if (ms === undefined || Number.isFinite(ms)) return ms as number | undefined
  throw wrongOption('runs.list', 'since', 'a Date, an ISO date or milliseconds since the epoch', since)
}

function readQuery(store: CodeModeStore, query: RunListQuery): Omit<RunQuery, 'tool'> {
  checkOptionNames('runs.list', query, ['status', 'limit', 'all', 'since', 'cursor'])
  const { status, all = false, cursor } = query
  if (status !== undefined && !STATUSES.includes(status))
    throw wrongOption('runs.list', 'status', `one of ${STATUSES.join(', ')}`, status)
  if (typeof all !== 'boolean') throw wrongOption('runs.list', 'all', 'a boolean', all)
  if (cursor !== undefined && typeof cursor !== 'string')
    throw wrongOption('runs.list', 'cursor', 'the cursor of a listed run', cursor)
  const since = readSince(query.since)
  if (since !== undefined || cursor !== undefined) needVersion2(store, 'runs.list with since or cursor')
  const limit = integerOption('runs.list', 'limit', query.limit, { fallback: 100, min: 1 })
  return { status, limit, since, before: cursor }
}

/** With those about writes of the plan before it that it never came to, which only its terms hold. */
function decisionsOf({ decisions, terms, savedAt }: Attempt, before?: Attempt): Attempt['decisions'] {
  const recorded = new Set(decisions.map(({ callId }) => callId))
  const callIds = new Map(before?.pending.map(({ id, callId }) => [id, callId]))
  const at = decisions[0]?.at ?? savedAt
  const unused = (terms.plan ?? []).flatMap(([id, { remaining: _, ...decision }]) => {
    const callId = callIds.get(id)
    return callId === undefined || recorded.has(callId) ? [] : [{ callId, ...decision, at }]
  })
  return [...decisions, ...unused]
}

function recordOf(chain: Chain): RunRecord {
  const { run, retryOf, outcome, latest } = chain
  const pending = run.status === 'paused' ? latest.pending.map(({ id: _, ...call }) => call) : []
  // A restart carries its decisions over, so they are in several attempts.
  const decisions = new Map(
    chain.own
      .flatMap((attempt, index) => decisionsOf(attempt, chain.own[index - 1]))
      .map((each) => [`${each.callId} ${each.at}`, each]),
  )
  const calls = chain.calls()
  return {
    ...summaryOf(run, synopsisOf(chain, calls)),
    code: latest.terms.code,
    ...(retryOf && { retryOf }),
    calls,
    pending,
    decisions: [...decisions.values()].map((each) => ({ ...each, at: new Date(each.at || run.updatedAt) })),
    ...(outcome && { outcome }),
  }
}

export async function conversationOfRun(
  { store, tool, timeout }: Storage,
  runId: string,
): Promise<string | undefined> {
  // A store of the first version cannot look an id up, and gives its newest runs.
  const found = await fromStore(() => store.list({ tool, runIdPrefix: runId, limit: MAX_SEARCHED }), timeout)
  return found.find((run) => run.runId === runId)?.conversation
}

export function storedRuns(storage: Storage): CodeModeRuns {
  const { store, core, timeout } = storage
  const scopeFor = (context: object | undefined): StoreScope =>
    scopeOf(storage, storage.conversationOf(context))

  function checkRunId(owner: string, runId: unknown): void {
    if (typeof runId !== 'string') throw wrongOption(owner, 'runId', 'a string', runId)
  }

  /** A run's row says how it ended. Until then, and in a store of the first schema, only its journal can tell. */
  async function listed(run: StoredRun): Promise<RunSummary> {
    if (run.summary && run.status !== 'running' && run.status !== 'interrupted')
      return summaryOf(run, run.summary)
    const scope = { tool: storage.tool, conversation: run.conversation }
    const stored = await fromStore(() => store.read(scope, run.runId), timeout)
    try {
      const chain = stored && new Chain(core, stored)
      return summaryOf(run, chain ? synopsisOf(chain, chain.calls()) : {})
    } catch (thrown) {
      // One damaged record must not hide the other runs.
      return summaryOf(run, { error: { name: 'StoreError', message: messageOf(thrown) } })
    }
  }

  return {
    async list(query = {}, context) {
      const asked = readQuery(store, query)
      const scope = query.all ? { tool: storage.tool } : scopeFor(context)
      const summaries: RunSummary[] = []
      for (const run of await fromStore(() => store.list({ ...scope, ...asked }), timeout))
        summaries.push(await listed(run))
      return summaries
    },
    async get(runId, context) {
      checkRunId('runs.get', runId)
      const scope = scopeFor(context)
      const stored = await fromStore(() => store.read(scope, runId), timeout)
      return stored && recordOf(new Chain(core, stored))
    },
    async settle(runId, callId, verdict, context) {
      checkRunId('runs.settle', runId)
      return settle(storage, scopeFor(context), runId, callId, verdict)
    },
    async delete(runId, context) {
      checkRunId('runs.delete', runId)
      const scope = scopeFor(context)
      const answer = await fromStore(() => store.delete(scope, runId), timeout)
      if (answer === 'busy') throw busyError(runId)
      return answer
    },
  }
}
