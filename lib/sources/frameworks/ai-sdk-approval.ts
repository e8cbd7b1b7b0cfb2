// The AI SDK's `toolApproval`, applied to the calls of a program as the SDK applies it to a model's.
import { type Fields, isObject, messageOf } from '../../base/objects.js'
import { describeValue, wrongOption } from '../../base/options.js'
import { CallRefusal } from '../../tools/endings.js'
import type { CallScope, HostTool } from '../../tools/host-tool.js'
import { endingOf } from '../../tools/signals.js'

/** What the AI SDK's `generateText` takes under this name: a status or a function for each tool, or one function. */
export type ToolApproval = Readonly<Record<string, unknown>> | ((options: never) => unknown)

type Rule = (input: unknown, scope: CallScope) => unknown

const STATUSES = ['not-applicable', 'approved', 'denied', 'user-approval']
const EXPECTED = `one of ${STATUSES.map((status) => `"${status}"`).join(', ')}`

function statusOf(given: unknown = 'not-applicable'): { type: string; reason?: string } | undefined {
  const status = isObject(given) ? given : { type: given }
  return STATUSES.includes(status.type as string) ? (status as { type: string }) : undefined
}

/** The SDK gives a tool no `runtimeContext`, so the code tool's own `context` stands in for it. */
function surroundings({ context }: CallScope) {
  const {
    messages = [],
    context: toolContext,
    runtimeContext = toolContext,
  } = context as Record<string, unknown>
  return { messages, toolContext, runtimeContext }
}

function genericRule(decide: (options: object) => unknown, toolName: string, tools: object): Rule {
  return (input, scope) => {
    const { toolContext, ...rest } = surroundings(scope)
    const toolCall = { type: 'tool-call', toolCallId: scope.callId, toolName, input }
    return decide({ toolCall, tools, toolsContext: { [toolName]: toolContext }, ...rest })
  }
}

function ownRule(entry: unknown): Rule {
  if (typeof entry !== 'function') return () => entry
  const decide = entry as (input: unknown, options: object) => unknown
  return (input, scope) => decide(input, { toolCallId: scope.callId, ...surroundings(scope) })
}

/** Only `approved` waives a tool's own flag, which may be another framework's. */
function governed(id: string, tool: HostTool, rule: Rule): HostTool['needsApproval'] {
  const deny = (why: string): Error => new CallRefusal('denied', `${id} did not run: ${why}`)
  return async (input, scope) => {
    let answer: unknown
    try {
      answer = await rule(input, scope)
    } catch (thrown) {
      throw endingOf(thrown, scope) ?? deny(`toolApproval failed (${messageOf(thrown)})`)
    }
    const status = statusOf(answer)
    if (!status) throw deny(`toolApproval must answer ${EXPECTED}, got ${describeValue(answer)}`)
    if (status.type === 'denied')
      throw deny(`the call was denied${status.reason ? ` (${status.reason})` : ''}. Do not try it again`)
    if (status.type === 'user-approval') return true
    return status.type === 'not-applicable' && ((await tool.needsApproval?.(input, scope)) ?? false)
  }
}

/** Checks the option, and gives a function that puts a tool under it. */
export function readToolApproval(
  owner: string,
  policy: unknown,
  tools: object,
): (tool: HostTool, id: string, source: Fields) => HostTool {
  if (policy === undefined) return (tool) => tool
  if (typeof policy !== 'function' && (!isObject(policy) || Symbol.iterator in policy || 'then' in policy))
    throw wrongOption(owner, 'toolApproval', "the object or function that the AI SDK's calls take", policy)
  // The SDK knows a tool by its key, which need not be its id.
  const keys = new Map(Array.isArray(tools) ? [] : Object.entries(tools).map(([key, tool]) => [tool, key]))

  return (tool, id, source) => {
    const key = (tools as Fields)[id] === source ? id : (keys.get(source) ?? id)
    if (typeof policy === 'function') {
      const rule = genericRule(policy as (options: object) => unknown, key, tools)
      return { ...tool, needsApproval: governed(id, tool, rule) }
    }
    const name = [key, id].find((name) => Object.hasOwn(policy, name) && (policy[name] ?? null) !== null)
    if (name === undefined) return tool
    const entry = policy[name]
    const fixed = typeof entry === 'function' ? undefined : statusOf(entry)
    if (typeof entry !== 'function' && !fixed)
      throw wrongOption(owner, `toolApproval.${name}`, `a function or ${EXPECTED}`, entry)
    return {
      ...tool,
      mayNeedApproval:
        !fixed || fixed.type === 'user-approval' || (fixed.type === 'not-applicable' && tool.mayNeedApproval),
      needsApproval: governed(id, tool, ownRule(entry)),
    }
  }
}
