// `codemode-isolate runs`: the stored runs, for the person who decides them.
import { inConversation } from '../adapters/mcp/conversation.js'
import { entryOf } from '../adapters/shared/entry.js'
import { groupLines, MAX_LISTED_CALLS } from '../adapters/shared/plan-view.js'
import type { DurableCodeMode } from '../api/types.js'
import { createCodeMode } from '../index.js'
import { shownArguments } from '../adapters/mcp/approval.js'
import type { CodeModeRuns, RecordedCall, RecordedDecision, RunRecord, RunSummary } from '../run/types.js'
import type { RunStatus } from '../stores/store.js'
import type { Invocation } from './arguments.js'
import type { Config } from './config/config.js'
import { withGateway } from './gateway/gateway.js'
import { GRACE_MS, jobsFor, withoutWaking } from './gateway/jobs.js'
import { type OpenStore, withStore } from './gateway/store.js'
import { report, UsageError } from './io/report.js'
import { cancel, signal } from './job-commands.js'
import { printable, printOutcome } from './terminal.js'
import { undo } from './undo.js'

const MAX_SHOWN_REPLY = 200
const MAX_SHOWN_ERROR = 100
const MAX_NAMED_MATCHES = 5
const RUNS_PER_PAGE = 100

function listEntry({ runId, status, updatedAt, conversation, writes, error }: RunSummary): string {
  const count = writes === undefined ? '' : `${writes} ${writes === 1 ? 'write' : 'writes'}`
  const why = error ? `${error.name}: ${error.message.split('\n')[0]!.slice(0, MAX_SHOWN_ERROR)}` : ''
  const columns = [runId, status.padEnd(11), updatedAt.toISOString(), conversation, count, why]
  return printable(columns.filter(Boolean).join('  '))
}

async function list(runs: CodeModeRuns, { status, since, json }: Invocation): Promise<void> {
  if (since !== undefined && Number.isNaN(Date.parse(since)))
    throw new UsageError(`--since must be a date such as 2030-01-31, got "${since}".`)
  const query = { all: true, status: status as RunStatus | undefined, since, limit: RUNS_PER_PAGE }
  const found: RunSummary[] = []
  let page: RunSummary[]
  do {
    page = await runs.list({ ...query, cursor: found.at(-1)?.cursor })
    found.push(...page)
  } while (page.length === RUNS_PER_PAGE)
  if (json) return console.log(JSON.stringify(found))
  if (found.length === 0) report('There are no such runs. One that neither writes nor pauses is not stored.')
  for (const run of found) console.log(listEntry(run))
}

/** `id` may be only the start of a run's id. */
async function find({ tool }: DurableCodeMode, store: OpenStore, id: string): Promise<RunRecord> {
  const entry = entryOf(tool)!
  const found =
    id === '' ? [] : await store.list({ tool: tool.id, runIdPrefix: id, limit: MAX_NAMED_MATCHES })
  if (found.length > 1)
    throw new UsageError(`Several runs start with "${id}": ${found.map(({ runId }) => runId).join(', ')}.`)
  const [run] = found
  const record =
    run && (await entry.stored!.runsOf(entry.callerOf({}, inConversation(run.conversation))).get(run.runId))
  if (record) return record
  throw new UsageError(`There is no run "${id}" in this store. See codemode-isolate runs list.`)
}

function decisionEntry({ callId, approved, reason, by, at }: RecordedDecision): string {
  const who = by === undefined ? '' : ` by ${by}`
  return `  ${at.toISOString()}  ${approved ? 'approved' : 'denied'}${who}: call ${callId}${reason ? ` (${reason})` : ''}`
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
  const plan = run.status === 'paused' ? run.outcome?.plan : undefined
  const isGrouped = plan !== undefined && run.pending.length > MAX_LISTED_CALLS
  const lines = [
    `Run ${run.runId}: ${run.status}`,
    `Conversation ${run.conversation}, begun ${run.createdAt.toISOString()}, updated ${run.updatedAt.toISOString()}`,
    ...(run.retryOf ? [`A retry of ${run.retryOf}`] : []),
    '\nProgram:',
    ...run.code.split(/\r?\n/).map((line) => `  ${line}`),
    '\nTimeline:',
    ...run.calls.filter(({ state }) => !isGrouped || state !== 'pending').map(timelineEntry),
    ...(isGrouped
      ? [`\nA plan of ${run.pending.length} calls (--json has each):`, ...groupLines(run.pending)]
      : []),
    ...(plan?.caveats ?? []),
    ...(run.decisions.length > 0 ? ['\nDecisions:', ...run.decisions.map(decisionEntry)] : []),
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
    by,
    json,
  } = invocation
  const { runId, status, pending, conversation } = run
  if (status !== 'paused' && status !== 'interrupted')
    throw new UsageError(`Run ${runId} waits for no decision: its status is ${status}.`)
  const stray = named.find((callId) => !pending.some((call) => call.callId === callId))
  if (stray)
    throw new UsageError(`Run ${runId} has no pending call "${stray}". See codemode-isolate runs show.`)
  const decided = pending.filter(({ callId }) => named.length === 0 || named.includes(callId))
  const decision = { approved: action === 'approve', reason, remaining, by }

  return withGateway(config, stop, async (gateway) => {
    const missing = gateway.firstUnavailable(run.calls.map(({ tool }) => tool))
    if (missing) throw new UsageError(`Nothing was decided, as the run uses ${missing}. ${gateway.notice}`)
    for (const { tool, args } of decided)
      console.error(
        printable(`${decision.approved ? 'Approved' : 'Denied'}: ${tool} ${shownArguments(args)}`),
      )
    const decisions = Object.fromEntries(decided.map(({ callId }) => [callId, decision]))
    const mode = withoutWaking(gateway.codeMode({ store, jobs: jobsFor(config.settings, store) }))
    const entry = entryOf(mode.tool)!
    const caller = entry.callerOf({ abortSignal: stop }, inConversation(conversation))
    const outcome = await entry.stored!.resume(runId, decisions, caller)
    await mode.drain({ graceMs: GRACE_MS })
    if (json) console.log(JSON.stringify(outcome))
    else printOutcome(outcome, runId, config.path)
    const isAsDecided =
      ['Paused', 'Running'].includes(outcome.error?.name ?? '') ||
      (!decision.approved && outcome.error?.name === 'ApprovalError')
    return outcome.success || isAsDecided ? 0 : 1
  })
}

async function erase(store: OpenStore, conversation: string): Promise<number> {
  await createCodeMode({ tools: [], store, conversation: () => conversation }).erase()
  report(`Nothing is kept of the conversation ${JSON.stringify(printable(conversation))} any more.`)
  return 0
}

export async function runs(config: Config, invocation: Invocation, stop: AbortSignal): Promise<number> {
  if (config.settings.store === undefined) {
    throw new UsageError(
      `${config.path} has no codeMode.store, so runs last only in the memory of the process that serves them.`,
    )
  }
  return withStore(config.settings, async (store) => {
    const mode = createCodeMode({ tools: [], store })
    const [action, runId] = invocation.operands
    if (action === 'list') return list(mode.runs, invocation).then(() => 0)
    if (action === 'erase') return erase(store, runId!)
    const run = await find(mode, store, runId!)
    if (action === 'undo') return undo(run, config, store, invocation.json, stop)
    if (action === 'cancel') return cancel(run, config, store, invocation, stop)
    if (action === 'signal') return signal(run, store, invocation)
    if (action !== 'show') return decide(run, config, store, invocation, stop)
    if (invocation.json) console.log(JSON.stringify(run))
    else show(run)
    return 0
  })
}
