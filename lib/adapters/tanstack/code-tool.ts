// The code tool in a TanStack AI chat: a paused run is an interrupt. Its tools are read as plain ones.
import { type Fields, namedError } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { CodeInput } from '../../run/caller.js'
import { callKey, isUnique } from '../shared/call-key.js'
import type { Entry } from '../shared/entry.js'
import { modelView } from '../shared/model-view.js'
import {
  answered,
  type Decisions,
  decisionsOf,
  obstacleIn,
  type PauseRequest,
  stepOf,
} from '../shared/pausing.js'

interface ChatContext {
  threadId?: string
  toolCallId?: string
  inputResponse?: { status: string; payload?: unknown }
}

export function isTanStackCall(context: Fields): boolean {
  return Boolean(context.emitCustomEvent)
}

/** A tool is told neither which interrupt is answered, nor whether there has been one before. */
function decisionsIn(
  { status, payload }: NonNullable<ChatContext['inputResponse']>,
  request: PauseRequest,
): Decisions | string {
  return decisionsOf(status === 'resolved' && payload, { ...request, needsCallIds: true })
}

function interruptWith(request: Partial<PauseRequest>): Error {
  const error = namedError('MCPInputRequiredError', 'A program waits for approval')
  return Object.assign(error, { kind: 'form', request: { ...request, needsCallIds: true } })
}

export async function executeUnderTanStack(
  tool: Fields,
  entry: Entry,
  input: CodeInput,
  context: Fields,
): Promise<CodeModeOutcome> {
  const { threadId, toolCallId, inputResponse } = context as ChatContext
  const { stored } = entry
  // Outside a chat nothing would catch an interrupt.
  if (threadId === undefined || toolCallId === undefined) return entry.start(input, entry.callerOf(context))
  const key = await callKey(['tanstack', threadId, toolCallId], input)
  // A tool is not told of turns. A call that has ended comes again with an answer, or with an approval of its own.
  const isAgain = inputResponse !== undefined || Boolean(tool.needsApproval) || isUnique(toolCallId)
  const caller = entry.callerOf(context, { key, arrival: isAgain ? 'again' : 'either' })
  const outcome = await entry.start(input, caller)
  if (!stored) return outcome
  const problem = inputResponse && (await obstacleIn(stored, outcome, outcome.runId, caller))
  // The run that was answered cannot be read, so neither its id nor its calls are known.
  if (problem) throw interruptWith({ pending: [], problem })
  let step = stepOf(outcome)
  if (step.request && inputResponse)
    step = await answered(stored, step.request, decisionsIn(inputResponse, step.request), caller)
  if (!step.request) return step.outcome
  throw interruptWith(step.request)
}

/** TanStack AI has no hook for what the model sees, and takes content parts in place of the output. */
export function tanStackOutput(outcome: CodeModeOutcome): CodeModeOutcome {
  const { json, parts } = modelView(
    outcome,
    (content) => ({ type: 'text', content }),
    ({ data, mimeType }) => ({ type: 'image', source: { type: 'data', value: data, mimeType } }),
  )
  return (parts ?? json) as CodeModeOutcome
}
