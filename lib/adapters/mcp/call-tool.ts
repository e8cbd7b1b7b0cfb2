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
import { callerOfRun, conversationOfRun, storedOutcome, withAdvice } from './stored-runs.js'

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
  /** For a client that knows tasks: the answer that hands it a run which goes on. */
  asTask?: ((runId: string) => Promise<CallResult>) | undefined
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

/** A client may show a description that it fetched long ago, or only its start. */
function withNotice(outcome: CodeModeOutcome, { notice }: Offer): CodeModeOutcome {
  if (!notice || outcome.error?.name !== 'NotAllowedError') return outcome
  return { ...outcome, warnings: [...(outcome.warnings ?? []), notice] }
}

export function contextOf({ signal, mcp }: Pick<CallRequest, 'signal' | 'mcp'>) {
  return { abortSignal: signal, mcp }
}

async function runProgram(offer: Offer, request: CallRequest): Promise<CodeModeOutcome> {
  const { args = {}, caller, signal, fingerprint, lostOutcomes } = request
  const reporter = caller.onProgress && new ProgressReporter(caller.onProgress)
  try {
    const { start, finish } = asking(offer, caller, contextOf(request), {
      ...inConversation(await conversationOfRun(offer, caller.conversation, args.retryOf)),
      mcpClient: { ...caller, onProgress: reporter?.relay },
      isAway: caller.isAway,
      listener: reporter?.hear,
      searches: true,
    })
    const outcome = await lostOutcomes.run(fingerprint, args as { code: string }, signal, start, finish)
    return withNotice(withAdvice(outcome, offer), offer)
  } finally {
    reporter?.stop()
  }
}

function answerWith(outcome: CodeModeOutcome, { asTask }: CallRequest): CallResult | Promise<CallResult> {
  return outcome.error?.name === 'Running' && asTask ? asTask(outcome.runId!) : resultOf(outcome)
}

async function fetchOutcome(offer: Offer, request: CallRequest): Promise<CallResult> {
  const runId = request.args?.runId
  if (typeof runId !== 'string') throw new Error(`runId must be a string, got ${describeValue(runId)}`)
  const caller = await callerOfRun(offer, request.caller.conversation, contextOf(request), runId)
  return resultOf(await storedOutcome(offer, caller, runId))
}

export async function callTool(offer: Offer, request: CallRequest): Promise<CallResult> {
  const { tool, searchTool } = offer.mode
  const { name, args = {} } = request
  if (name === tool.id) return answerWith(await runProgram(offer, request), request)
  const direct = offer.direct?.find(({ descriptor }) => descriptor.name === name)
  if (direct) {
    const code = programFor(direct, args)
    return answerWith(
      withProgram(await runProgram(offer, { ...request, args: { code } }), tool.id, code),
      request,
    )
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
    if (offer.pausing && name === outcomeToolName(offer)) return await fetchOutcome(offer, request)
  } catch (error) {
    return textResult(messageOf(error), true)
  }
  throw invalidParams(
    `There is no tool ${describeValue(name)}. Tools are called from a program that is given to ${tool.id}.`,
  )
}
