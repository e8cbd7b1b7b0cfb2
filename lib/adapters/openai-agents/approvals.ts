// A function tool cannot pause, but an agent that is used as a tool can. So a nested agent, whose model is a few
// lines of ours, calls a stand-in for each pending call, and those calls are the outer run's interruptions.
import type { PendingCall } from '../../base/outcome.js'
import type { Decisions, PauseRequest } from '../shared/pausing.js'
import type { Sdk } from './sdk.js'

type Details = Parameters<Sdk.FunctionTool['invoke']>[2]

export interface Answer {
  request: PauseRequest
  decisions: Decisions
}

export interface Approvals {
  /** The SDK finds the nested agent through this very object, so the code tool must be it, and not a copy. */
  carrier: Sdk.FunctionTool
  /** Makes sure that these tools have their stand-ins. */
  allow(toolIds: readonly string[]): void
  /** Interrupts the outer run, unless every call is already decided, as by `alwaysApprove`. */
  ask(request: PauseRequest, runContext: Sdk.RunContext, details: Details): Promise<Answer | undefined>
  /** When the outer run goes on. Undefined while a call is undecided, and then it is interrupted again. */
  collect(runContext: Sdk.RunContext, details: Details): Promise<Answer | undefined>
}

const approvalOf = (callId: string): string => `approved ${callId}`

function standIn(name: string): Sdk.FunctionTool {
  return {
    type: 'function',
    name,
    description: '',
    parameters: { type: 'object', properties: {}, required: [], additionalProperties: true },
    strict: false,
    needsApproval: () => Promise.resolve(true),
    isEnabled: () => Promise.resolve(true),
    invoke: (_context, _input, details) => Promise.resolve(approvalOf(details?.toolCall?.callId ?? '')),
  }
}

function textOf(content: unknown): string {
  if (typeof content === 'string') return content
  return ([content].flat()[0] as { text?: string } | undefined)?.text ?? ''
}

function callOf({ callId, tool, args }: PendingCall): Sdk.AgentOutputItem {
  return {
    type: 'function_call',
    callId,
    name: tool,
    arguments: JSON.stringify(args ?? {}),
    status: 'completed',
  }
}

/** First the calls, and once they all have results, the decisions. */
function respond(input: Sdk.ModelRequest['input']): Sdk.AgentOutputItem[] {
  const items = typeof input === 'string' ? [{ role: 'user', content: input } as const] : input
  const question = items.find((item) => 'role' in item && item.role === 'user') as { content: unknown }
  const request = JSON.parse(textOf(question.content)) as PauseRequest
  const decisions: Decisions = {}
  for (const item of items) {
    if (!('type' in item) || item.type !== 'function_call_result') continue
    const text = textOf(item.output)
    decisions[item.callId] = text === approvalOf(item.callId) || { approved: false, reason: text }
  }
  if (Object.keys(decisions).length === 0) return request.pending.map(callOf)
  const text = JSON.stringify({ request, decisions } satisfies Answer)
  return [
    { type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] },
  ]
}

export function approvalsFor(sdk: typeof Sdk, id: string, toolIds: readonly string[]): Approvals {
  const model: Sdk.Model = {
    getResponse: ({ input }) => Promise.resolve({ usage: new sdk.Usage(), output: respond(input) }),
    getStreamedResponse() {
      throw new Error(`The approvals of ${id} are never streamed`)
    },
  }
  const agent = new sdk.Agent({ name: id, model, tools: toolIds.map(standIn) })
  const carrier = agent.asTool({ toolName: 'approvals' }) as unknown as Sdk.FunctionTool
  const { invoke } = carrier

  async function run(
    input: string,
    runContext: Sdk.RunContext,
    details: Details,
  ): Promise<Answer | undefined> {
    const text = String(await invoke(runContext, JSON.stringify({ input }), details))
    if (text !== '' && !text.startsWith('{')) throw new Error(`${id} could not ask for approval: ${text}`)
    return text === '' ? undefined : (JSON.parse(text) as Answer)
  }

  const known = new Set(toolIds)
  function allow(ids: readonly string[]): void {
    for (const each of ids) if (!known.has(each) && known.add(each)) agent.tools.push(standIn(each))
  }

  return {
    carrier,
    allow,
    ask(request, runContext, details) {
      allow(request.pending.map(({ tool }) => tool))
      return run(JSON.stringify(request), runContext, { ...details, resumeState: undefined })
    },
    collect: (runContext, details) => run('', runContext, details),
  }
}
