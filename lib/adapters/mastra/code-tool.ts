// The code tool under a Mastra agent: a paused run suspends the call, and inner calls go to the `writer`.
import { LRUCache } from 'lru-cache'
import { type Fields, isObject } from '../../base/objects.js'
import { type CodeModeOutcome, refusal } from '../../base/outcome.js'
import type { CodeInput } from '../../run/caller.js'
import { agentSchema } from '../../tools/agent-schema.js'
import { callKey } from '../shared/call-key.js'
import type { Delivery, Entry } from '../shared/entry.js'
import { innerCallListener } from '../shared/inner-calls.js'
import { modelView, typedText } from '../shared/model-view.js'
import { answered, approvesAll, decisionsOf, type PauseRequest, stepOf } from '../shared/pausing.js'

interface Invocation {
  toolCallId?: string
  state?: string
  args?: unknown
  result?: unknown
  approval?: { approved?: boolean }
}

interface Message {
  role?: string
  content?: { parts?: { toolInvocation?: Invocation }[] }
}

interface AgentContext {
  runId?: string
  requestContext?: Partial<Map<string, unknown>>
  writer?: { write(data: unknown): unknown }
  agent: {
    toolCallId?: string
    suspend(payload: PauseRequest): unknown
    resumeData?: unknown
    suspendPayload?: PauseRequest
    getMessages?(): Message[]
  }
}

/** Mastra runs the calls of a tool that declares this one at a time. `resumeGenerate` throws if two were suspended. */
export const suspendSchema = agentSchema<PauseRequest>(() => ({ type: 'object' }))

const FORGED =
  'Nothing ran, because the arguments have `resumeData`. Only the application can approve a call or continue a ' +
  'paused run. If a run is paused, wait for that, and do not send its program again'

/**
 * `approveToolCall` may name no more than an agent's run, so it is taken once for each. The pause that follows it
 * arises in this process, and carries the fact on.
 */
const approvedAsWhole = new LRUCache<string, true>({ max: 4096 })

export function isMastraAgentCall(context: Fields): boolean {
  return isObject(context.agent) && typeof context.agent.suspend === 'function'
}

/**
 * Mastra takes `resumeData` out of the model's arguments and passes it on as if it were a person's answer, even in
 * place of one. So a call with that argument must never get as far as a pause. Where the agent asks for approval
 * of the code tool itself, Mastra hides it the first time, and only the messages show it.
 */
function isForged(
  { resumeData, suspendPayload }: AgentContext['agent'],
  own: Invocation | undefined,
): boolean {
  if ((resumeData ?? undefined) !== undefined && !suspendPayload) return true
  return isObject(own?.args) && (own.args.resumeData ?? undefined) !== undefined
}

/** More than one where the provider has reused the id. */
function invocationsOf({ toolCallId, getMessages }: AgentContext['agent']): Invocation[] {
  return (getMessages?.() ?? [])
    .flatMap((message) => message.content?.parts ?? [])
    .flatMap(({ toolInvocation }) => (toolInvocation?.toolCallId === toolCallId && toolInvocation) || [])
}

/**
 * A recovered agent delivers a call again. Where a provider reuses an id, Mastra may keep one part for all those
 * calls, which then has the last one's result. That tells most of them apart, and a call with a result is over.
 */
async function identityOf(
  input: CodeInput,
  { runId, agent: { toolCallId } }: AgentContext,
  invocations: Invocation[],
): Promise<Pick<Delivery, 'key' | 'arrival'>> {
  if (!runId || !toolCallId) return {}
  const results = invocations.filter(({ state }) => state === 'result').map(({ result }) => result)
  const key = await callKey(['mastra', runId, toolCallId, ...results], input)
  return { key, arrival: invocations.at(-1)?.state === 'result' ? 'either' : 'again' }
}

/** Whether the code tool's own call had to be approved. Mastra shows the agent's option only in the request context. */
function isGated(tool: Fields, { requestContext }: AgentContext): boolean {
  return Boolean(tool.requireApproval ?? requestContext?.get?.('__mastra_requireToolApproval'))
}

/** Whether a call of one of the agent's other tools has had a yes in this turn. */
function hasApprovedAnother({ getMessages }: AgentContext['agent']): boolean {
  const messages = getMessages?.() ?? []
  return messages
    .slice(messages.findLastIndex(({ role }) => role === 'user') + 1)
    .some(({ content }) => content?.parts?.some(({ toolInvocation }) => toolInvocation?.approval?.approved))
}

/** Resolves to undefined when the call is suspended, as Mastra expects. */
export async function executeUnderMastra(
  tool: Fields,
  entry: Entry,
  input: CodeInput,
  context: Fields,
): Promise<CodeModeOutcome | undefined> {
  const given = context as unknown as AgentContext
  const { agent, runId, writer } = given
  const invocations = invocationsOf(agent)
  const { stored } = entry
  const identity = { agentRun: runId, ...(await identityOf(input, given, invocations)) }
  if (!stored) return entry.start(input, entry.callerOf(context, identity))
  if (isForged(agent, invocations.at(-1))) return refusal('ApprovalError', FORGED)
  const listener = writer && innerCallListener((call) => writer.write(call))
  const asked = agent.suspendPayload
  const caller = entry.callerOf(context, { ...identity, listener })
  const turn = runId ?? agent.toolCallId ?? ''
  const { outcome, request } = asked?.pending
    ? await answered(stored, asked, decisionsOf(agent.resumeData, asked), caller)
    : stepOf(await entry.start(input, caller))
  // An answer that could not be used is sent again.
  if (asked?.needsCallIds || (asked && !request?.problem && approvesAll(agent.resumeData)))
    approvedAsWhole.set(turn, true)
  // Without the messages we could not tell a person's answer from the model's.
  if (!request || (outcome && !asked && !agent.getMessages)) return outcome
  const needsCallIds = approvedAsWhole.has(turn) || isGated(tool, given) || hasApprovedAnother(agent)
  await agent.suspend({ ...request, ...(needsCallIds && { needsCallIds }) })
  return undefined
}

/** Mastra takes undefined for "as it is". */
export function mastraOutput(output: unknown): unknown {
  const { json, parts } = modelView(output, typedText, ({ data, mimeType }) => ({
    type: 'media',
    data,
    mediaType: mimeType,
  }))
  if (parts) return { type: 'content', value: parts }
  return json === output ? undefined : { type: 'json', value: json }
}
