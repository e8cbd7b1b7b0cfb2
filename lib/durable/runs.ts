// `mode.runs`: the stored runs, for the application.
import { checkOptionNames, integerOption, wrongOption } from '../base/options.js'
import type { CodeModeRuns, RunRecord, RunSummary } from '../run/types.js'
import type { RunStatus, StoredRun, StoreScope } from '../stores/store.js'
import { Chain } from './chain.js'
import { scopeOf, type Storage } from './durable-call.js'
import { busyError } from './refusals.js'
import { fromStore } from './store-errors.js'

const STATUSES: readonly RunStatus[] = ['running', 'paused', 'interrupted', 'failed', 'succeeded']

function summaryOf({ runId, conversation, status, createdAt, updatedAt }: StoredRun): RunSummary {
  return { runId, conversation, status, createdAt: new Date(createdAt), updatedAt: new Date(updatedAt) }
}

function recordOf(chain: Chain): RunRecord {
  const { run, retryOf, outcome, latest } = chain
  const pending = run.status === 'paused' ? latest.pending.map(({ id: _, ...call }) => call) : []
  // A restart carries its decisions over, so they are in several attempts.
  const decisions = new Map(
    chain.own.flatMap((attempt) => attempt.decisions).map((each) => [`${each.callId} ${each.at}`, each]),
  )
  return {
    ...summaryOf(run),
    code: latest.terms.code,
    ...(retryOf && { retryOf }),
    calls: chain.calls(),
    pending,
    decisions: [...decisions.values()].map((each) => ({ ...each, at: new Date(each.at || run.updatedAt) })),
    ...(outcome && { outcome }),
  }
}

export function storedRuns(storage: Storage): CodeModeRuns {
  const { store, core, timeout } = storage
  const scopeFor = (context: object | undefined): StoreScope =>
    scopeOf(storage, storage.conversationOf(context))

  function checkRunId(owner: string, runId: unknown): void {
    if (typeof runId !== 'string') throw wrongOption(owner, 'runId', 'a string', runId)
  }

  return {
    async list(query = {}, context) {
      checkOptionNames('runs.list', query, ['status', 'limit', 'all'])
      const { status, all = false } = query
      if (status !== undefined && !STATUSES.includes(status))
        throw wrongOption('runs.list', 'status', `one of ${STATUSES.join(', ')}`, status)
      if (typeof all !== 'boolean') throw wrongOption('runs.list', 'all', 'a boolean', all)
      const limit = integerOption('runs.list', 'limit', query.limit, { fallback: 100, min: 1 })
      const scope = all ? { tool: storage.tool } : scopeFor(context)
      return (await fromStore(() => store.list({ ...scope, status, limit }), timeout)).map(summaryOf)
    },
    async get(runId, context) {
      checkRunId('runs.get', runId)
      const scope = scopeFor(context)
      const stored = await fromStore(() => store.read(scope, runId), timeout)
      return stored && recordOf(new Chain(core, stored))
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
