// `codemode-isolate runs`: the stored runs, for the person who decides them.
import { inConversation } from '../adapters/mcp/conversation.js'
import { entryOf } from '../adapters/shared/entry.js'
import type { DurableCodeMode } from '../api/types.js'
import { createCodeMode } from '../index.js'
import { shownArguments } from '../adapters/mcp/approval.js'
import type { CodeModeRuns, RecordedCall, RunRecord } from '../run/types.js'
import type { RunStatus } from '../stores/store.js'
import type { Invocation } from './arguments.js'
import type { Config } from './config/config.js'
import { withGateway } from './gateway/gateway.js'
import { type OpenStore, openStore } from './gateway/store.js'
import { reasonOf, report, UsageError } from './io/report.js'
import { printable, printOutcome } from './terminal.js'

/** A run is looked up by its id alone, among this many of the newest. */
const MAX_SEARCHED = 100_000
const MAX_SHOWN_REPLY = 200

async function list(runs: CodeModeRuns, { status, json }: Invocation): Promise<void> {
  const found = await runs.list({ all: true, status: status as RunStatus | undefined })
  if (json) return console.log(JSON.stringify(found))
  if (found.length === 0) report('There are no such runs. One that neither writes nor pauses is not stored.')
  for (const run of found)
    console.log(
      printable([run.runId, run.status.padEnd(11), run.updatedAt.toISOString(), run.conversation].join('  ')),
    )
}

async function find({ runs, tool }: DurableCodeMode, runId: string): Promise<RunRecord> {
  const entry = entryOf(tool)!
  for (const limit of [100, MAX_SEARCHED]) {
    const summary = (await runs.list({ all: true, limit })).find((run) => run.runId === runId)
    const caller = summary && entry.callerOf({}, { conversation: summary.conversation })
    const record = caller && (await entry.stored!.runsOf(caller).get(runId))
    if (record) return record
  }
  throw new UsageError(`There is no run "${runId}" in this store. See codemode-isolate runs list.`)
}

function timelineEntry({
  startMs,
  durationMs,
  state,
  tool,
  args,
  write,
  replayed,
  result,
  error,
  callId,
}: RecordedCall): string {
  const time = `${Math.round(startMs)} ms`.padStart(10) + `+${Math.round(durationMs)}`.padStart(8)
  // What waits for a decision is shown whole.
  const shown = state === 'pending' ? JSON.stringify(args) : shownArguments(args)
  const reply = error ? `${error.name}: ${error.message}` : result === undefined ? '' : shownArguments(result)
  const detail =
    state === 'pending'
      ? `call ${callId}`
      : reply.length > MAX_SHOWN_REPLY
        ? `${reply.slice(0, MAX_SHOWN_REPLY)}…`
        : reply
  const line = `${time}  ${state.padEnd(7)}  ${write ? 'write' : 'read '}  ${tool} ${shown}${replayed ? ' (replayed)' : ''}`
  return detail ? `${line}\n${' '.repeat(36)}${detail.replaceAll('\n', ' ')}` : line
}

function show(run: RunRecord): void {
  const { error, result } = run.outcome ?? {}
  const lines = [
    `Run ${run.runId}: ${run.status}`,
    `Conversation ${run.conversation}, begun ${run.createdAt.toISOString()}, updated ${run.updatedAt.toISOString()}`,
    ...(run.retryOf ? [`A retry of ${run.retryOf}`] : []),
    '\nProgram:',
    ...run.code.split(/\r?\n/).map((line) => `  ${line}`),
    '\nTimeline:',
    ...run.calls.map(timelineEntry),
    ...(error
      ? [`\n${error.name}: ${error.message}`]
      : result === undefined
        ? []
        : [`\nResult: ${JSON.stringify(result)}`]),
  ]
  console.log(printable(lines.join('\n')))
}

/** The run goes on in this process, with servers of its own. */
function decide(
  run: RunRecord,
  config: Config,
  store: OpenStore,
  invocation: Invocation,
  stop: AbortSignal,
): Promise<number> {
  const {
    operands: [action, , ...named],
    reason,
    remaining,
    json,
  } = invocation
  const { runId, status, pending, conversation } = run
  if (status !== 'paused' && status !== 'interrupted')
    throw new UsageError(`Run ${runId} waits for no decision: its status is ${status}.`)
  const stray = named.find((callId) => !pending.some((call) => call.callId === callId))
  if (stray)
    throw new UsageError(`Run ${runId} has no pending call "${stray}". See codemode-isolate runs show.`)
  const decided = pending.filter(({ callId }) => named.length === 0 || named.includes(callId))
  const decision = { approved: action === 'approve', reason, remaining }

  return withGateway(config, stop, async (gateway) => {
    const tools = new Set(gateway.tools().map(({ id }) => id))
    const missing = run.calls.find(({ tool }) => !tools.has(tool) && gateway.notice)
    // Replayed without one of its tools, the run would fail for good.
    if (missing)
      throw new UsageError(`Nothing was decided, as the run uses ${missing.tool}. ${gateway.notice}`)
    for (const { tool, args } of decided)
      console.error(
        printable(`${decision.approved ? 'Approved' : 'Denied'}: ${tool} ${shownArguments(args)}`),
      )
    const decisions = Object.fromEntries(decided.map(({ callId }) => [callId, decision]))
    const entry = entryOf(gateway.codeMode({ store }).tool)!
    const caller = entry.callerOf({ abortSignal: stop }, inConversation(conversation))
    const outcome = await entry.stored!.resume(runId, decisions, caller)
    if (json) console.log(JSON.stringify(outcome))
    else printOutcome(outcome, runId, config.path)
    const isAsDecided =
      outcome.error?.name === 'Paused' || (!decision.approved && outcome.error?.name === 'ApprovalError')
    return outcome.success || isAsDecided ? 0 : 1
  })
}

export async function runs(config: Config, invocation: Invocation, stop: AbortSignal): Promise<number> {
  if (config.settings.store === undefined) {
    throw new UsageError(
      `${config.path} has no codeMode.store, so runs last only in the memory of the process that serves them.`,
    )
  }
  const store = await openStore(config.settings)
  try {
    const mode = createCodeMode({ tools: [], store })
    const [action, runId] = invocation.operands
    if (action === 'list') return await list(mode.runs, invocation).then(() => 0)
    const run = await find(mode, runId!)
    if (action !== 'show') return await decide(run, config, store, invocation, stop)
    if (invocation.json) console.log(JSON.stringify(run))
    else show(run)
    return 0
  } catch (error) {
    if (error instanceof UsageError) throw error
    report(reasonOf(error))
    return 1
  } finally {
    await store.close?.()
  }
}
