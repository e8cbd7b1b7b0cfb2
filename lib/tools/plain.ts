// Tools whose `execute` validates nothing: ours, the AI SDK's, TanStack AI's and plain objects.
import type { JsonSchema } from '../base/json-schema.js'
import { andThen, type Fields } from '../base/objects.js'
import { isSchemaObject } from '../base/schema-document.js'
import { approvalTestOf } from './approval-rule.js'
import { type CallScope, type HostTool, INPUT_CHECK, type OwnInputCheck } from './host-tool.js'
import { readReply } from './reply.js'
import { readSchema } from './schemas/read-schema.js'
import type { ToolContext } from './types.js'
import { contextCheck, inputCheck, outputCheck } from './validation.js'

type Execute = (input: unknown, context: ToolContext) => unknown

/** On the `execute` of a tool from `createTool`: the author's function, without the validation around it. */
export const BARE_EXECUTE = Symbol.for('codemode-isolate.execute')

function emitNothing(): void {}

/** TanStack AI's tools count on these, whichever framework made the outer call. */
function tanStackContext({ context, callId }: CallScope): ToolContext {
  return { toolCallId: callId, emitCustomEvent: emitNothing, ...context }
}

/** And the AI SDK's on these, which Mastra keeps under `agent`. */
function aiSdkContext(scope: CallScope): ToolContext {
  const { context } = scope
  if (context.toolCallId && context.messages) return context
  const { toolCallId = scope.callId, messages = [] } = (context.agent ?? {}) as Fields
  return { toolCallId, messages, ...context }
}

/** Undefined when the run's own context will do. The function may give a promise. */
function contextMaker(id: string, tool: Fields): ((scope: CallScope) => unknown) | undefined {
  if ('__toolSide' in tool) return tanStackContext
  // An AI SDK tool may declare the `context` that it needs.
  const check = contextCheck(id, readSchema(id, 'input', tool.contextSchema))
  if (check)
    return (scope) =>
      andThen(check(scope.context.context), (context) => ({ ...aiSdkContext(scope), context }))
  const isAiSdk = tool.id === undefined && tool.name === undefined && 'inputSchema' in tool
  return isAiSdk ? aiSdkContext : undefined
}

function withOptional(schema: JsonSchema | undefined, keys: unknown[]): JsonSchema | undefined {
  if (!isSchemaObject(schema) || !Array.isArray(schema.required)) return schema
  return { ...schema, required: schema.required.filter((key) => !keys.includes(key)) }
}

export function readPlainTool(id: string, tool: Fields): HostTool {
  const bare = ((tool.execute as Fields)[BARE_EXECUTE] ?? tool.execute) as Execute
  // Before version 5 the AI SDK said `parameters`.
  const input = readSchema(id, 'input', tool.inputSchema ?? tool.parameters)
  const output = readSchema(id, 'output', tool.outputSchema)
  const own = (tool.execute as Fields)[INPUT_CHECK] as OwnInputCheck | undefined
  const checkReply = outputCheck(id, output)
  const approvalTest = approvalTestOf(id, tool)
  const contextFor = contextMaker(id, tool)

  function execute(value: unknown, scope: CallScope, context = scope.context): unknown {
    const reply = readReply(id, bare.call(tool, value, context), scope)
    return checkReply && !scope.raw ? andThen(reply, (whole) => checkReply(whole, scope)) : reply
  }

  return {
    input: input?.json,
    output: output?.json,
    checkedInput: own ? withOptional(input?.json, own.reportsMissing) : input?.json,
    checkedOutput: checkReply ? undefined : output?.json,
    hasOwnValidator: input?.validate !== undefined,
    mayNeedApproval: approvalTest !== undefined,
    parse: inputCheck(id, input) ?? own?.check,
    needsApproval: approvalTest && ((value, scope) => approvalTest(value, scope.context)),
    execute: contextFor
      ? (value, scope) =>
          andThen(contextFor(scope), (context) => execute(value, scope, context as ToolContext))
      : execute,
  }
}
