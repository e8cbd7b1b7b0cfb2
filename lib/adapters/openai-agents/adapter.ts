import type { FunctionTool } from '@openai/agents'
import { type Fields, messageOf } from '../../base/objects.js'
import { checkOptionNames, wrongOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { AgentTool } from '../../tools/types.js'
import { parametersOf, strictSchema } from '../shared/agent-tool.js'
import { modelView, typedText } from '../shared/model-view.js'
import { answered, stepOf } from '../shared/pausing.js'
import { deliver, type Delivery, entryOf } from '../shared/entry.js'
import { approvalsFor } from './approvals.js'
import { identityOf, nameAgentRun } from './identity.js'
import { findSdk, type Sdk } from './sdk.js'

type Schema = FunctionTool['parameters']
type Call = Parameters<FunctionTool['invoke']>

export interface OpenAIAgentsToolOptions {
  /** `import * as sdk from '@openai/agents'`. Needed with a store where the application is bundled. */
  sdk?: object
}

const OWNER = 'toOpenAIAgentsTool'

/** An inner tool's guardrail is reported without the SDK's class, which the application tests for. */
function tripwireOf(signal: Fields, sdk: typeof Sdk | undefined): unknown {
  const Tripwire = (sdk as Fields | undefined)?.[
    signal.name as string
  ] as typeof Sdk.ToolInputGuardrailTripwireTriggered
  return !Tripwire || signal instanceof Tripwire
    ? signal
    : new Tripwire(messageOf(signal), signal.result as never)
}

/** A code mode's `tool` or `searchTool` for the OpenAI Agents SDK. With a store, pending calls are interruptions. */
export function toOpenAIAgentsTool<Context = unknown>(
  tool: AgentTool<unknown, unknown>,
  options: OpenAIAgentsToolOptions = {},
): FunctionTool<Context, Schema> {
  const parameters = strictSchema(parametersOf(OWNER, tool)) as unknown as Schema
  // `tools.map(toOpenAIAgentsTool)` passes an index.
  if (typeof options !== 'number') checkOptionNames(OWNER, options, ['sdk'])
  const given = options.sdk as typeof Sdk | undefined
  if (given !== undefined && typeof (given as Fields | null)?.Agent !== 'function')
    throw wrongOption(OWNER, 'sdk', 'the module "@openai/agents"', given)
  const entry = entryOf(tool)
  const stored = entry?.stored
  const sdk = stored && (given ?? findSdk())
  if (stored && !sdk)
    throw new Error(`${OWNER} cannot find "@openai/agents". Import it, and pass it as { sdk }`)
  const approvals = sdk && approvalsFor(sdk, tool.id, entry.commonToolIds)

  function failure(message: string): object {
    return { success: false, logs: [], error: { name: 'ValidationError', message: `${tool.id}: ${message}` } }
  }

  /** While the outer run is interrupted, the SDK ignores what this gives. */
  async function execute(
    input: unknown,
    context: object,
    delivery: Delivery,
    [runContext, , details]: Call,
  ): Promise<unknown> {
    if (!approvals || !details?.toolCall) return deliver(tool, input, context, delivery)
    let outcome: CodeModeOutcome | undefined
    let answer
    if (details.resumeState) {
      if (entry.toolsVary) approvals.allow((await entry.toolsOf(context)).ids)
      answer = await approvals.collect(runContext, details)
    } else {
      outcome = (await deliver(tool, input, context, delivery)) as CodeModeOutcome
      const { request } = stepOf(outcome)
      answer = request && (await approvals.ask(request, runContext, details))
    }
    while (answer) {
      const step = await answered(stored, answer.request, answer.decisions, entry.callerOf(context, delivery))
      // The application still has the state that it resumed, with its decisions.
      if (step.request?.problem) throw new Error(`${tool.id} cannot go on yet. ${step.request.problem}`)
      outcome = step.outcome
      answer = step.request && (await approvals.ask(step.request, runContext, details))
    }
    return outcome ?? ''
  }

  // A throw would end the agent's whole run, so bad input is answered.
  async function invoke(...call: Call): Promise<unknown> {
    const [runContext, text, details] = call
    let input: unknown
    try {
      input = JSON.parse(text)
    } catch (thrown) {
      return failure(`the arguments are not JSON: ${messageOf(thrown)}`)
    }
    const { issues } = await tool.inputSchema['~standard'].validate(input)
    if (issues) return failure(issues.map((issue) => issue.message).join('; '))
    const signals: Fields[] = []
    const context = {
      context: (runContext as typeof runContext | undefined)?.context,
      runContext,
      toolCallId: details?.toolCall?.callId,
      abortSignal: details?.signal,
    }
    const delivery: Delivery = {
      ...(await identityOf(tool.id, input, runContext, context.toolCallId)),
      onSignal: (signal) => signals.push(signal),
    }
    const output = await execute(input, context, delivery, call)
    const tripwire = signals.find(({ name }) => String(name).endsWith('TripwireTriggered'))
    if (tripwire) throw Object.assign(tripwireOf(tripwire, given ?? findSdk()) as Error, { outcome: output })
    const { json, parts } = modelView(output, typedText, ({ data, mimeType }) => ({
      type: 'image',
      image: `data:${mimeType};base64,${data}`,
    }))
    return parts ?? json
  }

  return Object.assign(approvals?.carrier ?? {}, {
    type: 'function' as const,
    name: tool.id,
    description: tool.description,
    parameters,
    strict: true,
    needsApproval: () => Promise.resolve(false),
    isEnabled: (runContext: Sdk.RunContext, agent: unknown) => {
      if (entry) nameAgentRun(runContext, agent)
      return Promise.resolve(true)
    },
    invoke,
  }) as FunctionTool<Context, Schema>
}
