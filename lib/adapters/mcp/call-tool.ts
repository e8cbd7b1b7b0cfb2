// Answers a `tools/call`, whichever revision carries it.
import { deliver } from '../shared/entry.js'
import { type Fields, messageOf } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { McpCaller, Progress } from '../../sources/mcp/caller.js'
import { asking } from './asking.js'
import { inConversation } from './conversation.js'
import { outcomeToolName } from './descriptors.js'
import { programFor, withProgram } from './direct.js'
import type { Offer } from './offer.js'
import { ProgressReporter } from './progress.js'
import type { LostOutcomes } from './reissue.js'
import { type CallResult, resultOf, textResult } from './results.js'

/** Of the newest runs. */
const MAX_SEARCHED = 1000

export interface CallRequest {
  name: string
  args?: Fields
  /** Its `onProgress` sends a notification as it is. */
  caller: McpCaller
  signal: AbortSignal
  /** The SDK's own data on the request, for the tools' context. */
  mcp: unknown
  /** Of the tool, its arguments and the conversation. */
  fingerprint: string
  lostOutcomes: LostOutcomes
}

/** The SDK answers a thrown error with its `code`. */
export function invalidParams(message: string): Error {
  return Object.assign(new Error(message), { code: -32602 })
}

/** The `onProgress` of a request that has a token. */
export function progressSender(
  progressToken: string | number | undefined,
  notify: (notification: {
    method: 'notifications/progress'
    params: Progress & { progressToken: string | number }
  }) => Promise<void>,
): McpCaller['onProgress'] {
  if (progressToken === undefined) return undefined
  // It fails only when the client has gone.
  return (progress) =>
    void notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {})
}

function withPauseAdvice(outcome: CodeModeOutcome, offer: Offer): CodeModeOutcome {
  const { error, runId } = outcome
  if (error?.name !== 'Paused' || !runId || !offer.pausing) return outcome
  const next = `Then call ${outcomeToolName(offer)} with this runId.`
  return {
    ...outcome,
    error: { ...error, message: `${error.message} ${offer.pausing.howToDecide(runId)} ${next}` },
  }
}

/** A client may show a description that it fetched long ago, or only its start. */
function withNotice(outcome: CodeModeOutcome, { notice }: Offer): CodeModeOutcome {
  if (!notice || outcome.error?.name !== 'NotAllowedError') return outcome
  return { ...outcome, warnings: [...(outcome.warnings ?? []), notice] }
}

export function contextOf({ signal, mcp }: Pick<CallRequest, 'signal' | 'mcp'>) {
  return { abortSignal: signal, mcp }
}

/** A client may have a new session by now, so a run's id also reaches into its holder's other chats. */
async function conversationOfRun({ entry }: Offer, request: CallRequest, runId: unknown): Promise<string> {
  const { conversation } = request.caller
  if (!entry.stored || typeof runId !== 'string' || runId === '') return conversation
  const own = inConversation(conversation)
  const runs = entry.stored.runsOf(entry.callerOf(contextOf(request), own))
  // A store that is down is reported by the call itself.
  const newest = await runs.list({ all: true, limit: MAX_SEARCHED }).catch(() => [])
  const found = newest.find((run) => run.runId === runId)?.conversation
  return found !== undefined && inConversation(found).ledgerKey === own.ledgerKey ? found : conversation
}

async function runProgram(offer: Offer, request: CallRequest): Promise<CodeModeOutcome> {
  const { args = {}, caller, signal, fingerprint, lostOutcomes } = request
  const reporter = caller.onProgress && new ProgressReporter(caller.onProgress)
  try {
    const { start, finish } = asking(offer, caller, contextOf(request), {
      ...inConversation(await conversationOfRun(offer, request, args.retryOf)),
      mcpClient: { ...caller, onProgress: reporter?.relay },
      listener: reporter?.hear,
      searches: true,
    })
    const outcome = await lostOutcomes.run(fingerprint, args as { code: string }, signal, start, finish)
    return withNotice(withPauseAdvice(outcome, offer), offer)
  } finally {
    reporter?.stop()
  }
}

async function storedOutcome(offer: Offer, request: CallRequest): Promise<CallResult> {
  const runId = request.args?.runId
  if (typeof runId !== 'string') throw new Error(`runId must be a string, got ${describeValue(runId)}`)
  const { entry } = offer
  const conversation = await conversationOfRun(offer, request, runId)
  const run = await entry.stored!.runsOf(entry.callerOf(contextOf(request), { conversation })).get(runId)
  if (!run) throw new Error(`There is no run ${describeValue(runId)}.`)
  if (run.status === 'running') throw new Error('The run is under way. Ask again shortly.')
  if (run.status !== 'interrupted' && run.outcome) return resultOf(withPauseAdvice(run.outcome, offer))
  throw new Error(
    `The run was interrupted. Send its program to ${offer.mode.tool.id} with this runId as retryOf.`,
  )
}

export async function callTool(offer: Offer, request: CallRequest): Promise<CallResult> {
  const { tool, searchTool } = offer.mode
  const { name, args = {} } = request
  if (name === tool.id) return resultOf(await runProgram(offer, request))
  const direct = offer.direct?.find(({ descriptor }) => descriptor.name === name)
  if (direct) {
    const code = programFor(direct, args)
    return resultOf(withProgram(await runProgram(offer, { ...request, args: { code } }), tool.id, code))
  }
  try {
    if (name === searchTool?.id)
      return textResult(
        JSON.stringify(
          await deliver(searchTool, args as { query: string }, contextOf(request), {
            conversation: request.caller.conversation,
          }),
        ),
      )
    if (offer.pausing && name === outcomeToolName(offer)) return await storedOutcome(offer, request)
  } catch (error) {
    return textResult(messageOf(error), true)
  }
  throw invalidParams(
    `There is no tool ${describeValue(name)}. Tools are called from a program that is given to ${tool.id}.`,
  )
}
