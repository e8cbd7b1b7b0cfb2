// Mastra's tools validate inside `execute`, and return their complaints.
import { type Fields, isObject, namedError } from '../../base/objects.js'
import { approvalTestOf } from '../../tools/approval-rule.js'
import { CallRefusal } from '../../tools/endings.js'
import type { CallScope, HostTool } from '../../tools/host-tool.js'
import { dataOfMcpReply } from '../../tools/mcp-reply.js'
import { pauseEnding } from '../../tools/signals.js'
import { readReply } from '../../tools/reply.js'
import { readSchema } from '../../tools/schemas/read-schema.js'
import type { ToolContext } from '../../tools/types.js'
import { inputCheck } from '../../tools/validation.js'
import { serialize } from '../../values/serialize.js'

type Verdict = { proceed?: boolean; output?: unknown } | undefined
type BeforeApproval = (input: unknown, context: object) => Verdict | Promise<Verdict>

export const MASTRA_TOOL = Symbol.for('mastra.core.tool.Tool')

function throwReturnedFailure(id: string, reply: unknown, scope: CallScope): void {
  if (!isObject(reply) || reply.error !== true || !('validationErrors' in reply)) return
  const message = String(reply.message)
  if (message.startsWith(`Tool input validation failed for ${id}.`))
    throw new CallRefusal('invalid', `${id}: ${message}`)
  if (message.startsWith('Tool output validation failed')) scope.returned()
  throw namedError('ValidationError', `${id}: ${message}`)
}

/** Under another framework there is no `suspend`, and `context.agent?.suspend()` would pass for a reply. */
function withSuspend(id: string, context: ToolContext): ToolContext {
  if (context.agent || context.workflow) return context
  function suspend(): never {
    throw pauseEnding(`${id} called suspend()`)
  }
  return { ...context, suspend, agent: { suspend } }
}

/** Mastra gives an approval rule the request context as a plain object. */
function approvalContext(context: ToolContext): object {
  const { requestContext } = context as { requestContext?: { entries?(): Iterable<[string, unknown]> } }
  return { ...context, requestContext: Object.fromEntries(requestContext?.entries?.() ?? []) }
}

/**
 * Makes the tool's next validation give `input`, so that what runs is what was approved and no transform runs
 * twice. Mastra validates before its first `await`, so nobody else sees the stand-in.
 */
function withValidatedInput(tool: Fields, input: unknown, execute: () => unknown): unknown {
  const schema = tool.inputSchema as Fields
  const restore = (): boolean => Reflect.set(tool, 'inputSchema', schema)
  function validate(): object {
    restore()
    return { value: input }
  }
  const { jsonSchema } = schema['~standard'] as Fields
  Reflect.set(tool, 'inputSchema', {
    '~standard': { version: 1, vendor: 'codemode-isolate', validate, jsonSchema },
  })
  try {
    return execute()
  } finally {
    restore()
  }
}

export function readMastraTool(id: string, tool: Fields): HostTool {
  const execute = (tool.execute as (input: unknown, context: ToolContext) => unknown).bind(tool)
  const beforeApproval = tool.beforeApproval as BeforeApproval | undefined
  const input = readSchema(id, 'input', tool.inputSchema)
  const approvalTest = approvalTestOf(id, tool)
  // Nobody is asked about a call that is invalid, so here validation cannot wait for `execute`.
  const parse = approvalTest && inputCheck(id, input)

  async function needsApproval(value: unknown, scope: CallScope): Promise<boolean> {
    const context = approvalContext(scope.context)
    if (!(await approvalTest?.(value, context))) return false
    let verdict: Verdict
    try {
      verdict = await beforeApproval?.(value, { ...context, toolCallId: scope.callId, toolName: id })
    } catch {
      // As in Mastra, a hook that fails leaves the decision to the person.
    }
    if (verdict?.proceed !== false) return true
    throw new CallRefusal('denied', `${id} did not run: it answered ${serialize(verdict.output)}`)
  }

  function start(value: unknown, { args, context: shared }: CallScope): unknown {
    // Without `observe`, Mastra makes one for the current span, which is then this call's.
    const traced = (shared.tracingContext as { currentSpan?: { isValid?: boolean } } | undefined)?.currentSpan
      ?.isValid
    const observed = traced ? { ...shared, observe: undefined } : shared
    const context = tool.suspendSchema ? withSuspend(id, observed) : observed
    const revived = input?.reviver ? input.reviver.revive(args) : args
    return parse
      ? withValidatedInput(tool, value, () => execute(revived, context))
      : execute(revived, context)
  }

  return {
    input: input?.json,
    output: readSchema(id, 'output', tool.outputSchema)?.json,
    checkedInput: input?.json,
    hasOwnValidator: input?.validate !== undefined,
    mayNeedApproval: approvalTest !== undefined,
    parse,
    needsApproval: approvalTest && needsApproval,
    async execute(value, scope) {
      let reply: unknown
      try {
        reply = await start(value, scope)
      } catch (thrown) {
        if (isObject(thrown) && thrown.id === 'MCP_CLIENT_TOOL_CALL_OUTCOME_UNKNOWN')
          thrown.unknownOutcome = true
        throw thrown
      }
      throwReturnedFailure(id, reply, scope)
      // An MCP client with `onToolError: 'return'` hands over the envelope.
      if (tool.mcpMetadata && isObject(reply) && reply.isError === true && Array.isArray(reply.content))
        return dataOfMcpReply(reply, id)
      return readReply(id, reply, scope)
    },
  }
}
