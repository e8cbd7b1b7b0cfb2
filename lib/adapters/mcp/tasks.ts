// A job as an MCP task, for a client that declares the tasks extension. The store has the run and nothing else is
// kept, so any host can answer for it.
import { type DetailedTask, TasksExtension, type TaskStore } from '@modelcontextprotocol/server/ext/tasks'
import type { ServerContext } from '@modelcontextprotocol/server'
import type { Fields } from '../../base/objects.js'
import type { PendingCall } from '../../base/outcome.js'
import { CANCELLED } from '../../jobs/errands.js'
import type { Caller } from '../../run/caller.js'
import type { RunRecord } from '../../run/types.js'
import { answerOf, approvalForm, countThatFits } from './approval.js'
import { digestOf } from './conversation.js'
import type { Offer } from './offer.js'
import { resultOf } from './results.js'
import { callerOfRun, withAdvice } from './stored-runs.js'

/** A client is asked to wait a tenth of the run's age between looks, within these bounds. */
const POLL_MS = { least: 1000, most: 60_000 }

/** Who sent a request about a task. */
export interface Asker {
  offer(): Offer | Promise<Offer>
  conversation: string
  context: object
  canElicit: boolean
}

/** The next question of a paused run. Its key names the calls, so an answer can decide no others. */
function questionOf({ pending }: RunRecord): { key: string; calls: PendingCall[] } {
  const calls = pending.slice(0, countThatFits(pending))
  return { key: digestOf(JSON.stringify(calls)), calls }
}

function taskOf(run: RunRecord, offer: Offer, canElicit: boolean): DetailedTask {
  const { runId, createdAt, updatedAt, outcome } = run
  const pollMs = Math.round((Date.now() - createdAt.getTime()) / 10)
  const task = {
    taskId: runId,
    createdAt: createdAt.toISOString(),
    lastUpdatedAt: updatedAt.toISOString(),
    ttlMs: null,
    pollIntervalMs: Math.min(Math.max(pollMs, POLL_MS.least), POLL_MS.most),
  }
  if (!outcome) return { ...task, status: 'working', statusMessage: `Writes so far: ${run.writes ?? 0}` }
  if (outcome.error?.message === CANCELLED.message) return { ...task, status: 'cancelled' }
  if (run.status !== 'paused' || !canElicit)
    return { ...task, status: 'completed', result: resultOf(withAdvice(outcome, offer)) }
  const { key, calls } = questionOf(run)
  return { ...task, status: 'input_required', inputRequests: { [key]: approvalForm(calls) } } as DetailedTask
}

function storeFor(asker: Asker): TaskStore {
  async function find(runId: string): Promise<{ run: RunRecord; offer: Offer; caller: Caller } | undefined> {
    const offer = await asker.offer()
    const caller = await callerOfRun(offer, asker.conversation, asker.context, runId)
    const run = await offer.entry.stored!.runsOf(caller).get(runId)
    return run && { run, offer, caller }
  }

  return {
    async create({ context }) {
      const found = (await find(context!.runId as string))!
      const { taskId, createdAt, lastUpdatedAt, ttlMs, pollIntervalMs } = taskOf(
        found.run,
        found.offer,
        false,
      )
      return { taskId, status: 'working', createdAt, lastUpdatedAt, ttlMs, pollIntervalMs }
    },
    async get(taskId) {
      const found = await find(taskId)
      return found && taskOf(found.run, found.offer, asker.canElicit)
    },
    async update(taskId, responses) {
      const found = await find(taskId)
      if (found?.run.status !== 'paused') return found !== undefined
      const { key, calls } = questionOf(found.run)
      if (!Object.hasOwn(responses, key)) return true
      const answer = answerOf(responses[key] as Fields)
      const decisions = Object.fromEntries(calls.map(({ callId }) => [callId, answer]))
      await found.offer.entry.stored!.resume(taskId, decisions, { ...found.caller, isUnattended: true })
      return true
    },
    async cancel(taskId) {
      const found = await find(taskId)
      await found?.offer.entry.stored!.jobs!.cancel(taskId, found.caller)
      return found !== undefined
    },
  }
}

/** The SDK tells a store nothing of a request but its principal, so here that is a handle for the asker. */
export function tasksExtension(askerOf: (context: ServerContext) => Asker): TasksExtension {
  const askers = new Map<string, Asker>()
  let handles = 0
  function storeOf(handle: string | undefined): TaskStore {
    const asker = askers.get(handle!)!
    askers.delete(handle!)
    return storeFor(asker)
  }
  const store: TaskStore = {
    create: (params) => storeOf(params.principal).create(params),
    get: (taskId, access) => storeOf(access?.principal).get(taskId),
    update: (taskId, responses, access) => storeOf(access?.principal).update(taskId, responses),
    cancel: (taskId, access) => storeOf(access?.principal).cancel(taskId),
  }
  return new TasksExtension(store, {
    principal(context) {
      askers.set(String(++handles), askerOf(context))
      return String(handles)
    },
  })
}
