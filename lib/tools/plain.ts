// Tools whose `execute` validates nothing: ours, the AI SDK's, TanStack AI's and plain objects.
import { andThen, type Fields } from '../base/objects.js'
import { approvalTestOf } from './approval-rule.js'
import type { CallScope, HostTool } from './host-tool.js'
import { readSchema } from './schemas/read-schema.js'
import type { ToolContext } from './types.js'
import { contextCheck, inputCheck, outputCheck } from './validation.js'

type Execute = (input: unknown, context: ToolContext) => unknown

/** On the `execute` of a tool from `createTool`: the author's function, without the validation around it. */
export const BARE_EXECUTE = Symbol.for('codemode-isolate.execute')

async function lastValueOf(stream: AsyncIterable<unknown>, signal: AbortSignal): Promise<unknown> {
  const iterator = stream[Symbol.asyncIterator]()
  let last: unknown
  for (;;) {
    const step = await iterator.next()
    if (step.done) return last === undefined ? step.value : last
    last = step.value
    if (signal.aborted) {
      await iterator.return?.()
      throw signal.reason
    }
  }
}

/** The reply of a tool that streams is the last value that it yields. */
export function finalReply(reply: unknown, context: ToolContext): unknown {
  const streams = typeof reply === 'object' && reply !== null && Symbol.asyncIterator in reply
  return streams ? lastValueOf(reply as AsyncIterable<unknown>, context.abortSignal) : reply
}

function emitNothing(): void {}

const snapshots = new WeakMap<ToolContext, ToolContext>()

/** A run's context has a getter, and copying that takes longer than the rest of a call. */
function withoutGetters(context: ToolContext): ToolContext {
  let snapshot = snapshots.get(context)
  if (!snapshot) snapshots.set(context, (snapshot = { ...context }))
  return snapshot
}

/** TanStack AI's tools count on these, whichever framework made the outer call. */
function tanStackContext({ context, callId }: CallScope): ToolContext {
  return { toolCallId: callId, emitCustomEvent: emitNothing, ...withoutGetters(context) }
}

/** And the AI SDK's on these, which Mastra keeps under `agent`. */
function aiSdkContext(scope: CallScope): ToolContext {
  const { context } = scope
  if (context.toolCallId && context.messages) return context
  const { toolCallId = scope.callId, messages = [] } = (context.agent ?? {}) as Fields
  return { toolCallId, messages, ...withoutGetters(context) }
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

export function readPlainTool(id: string, tool: Fields): HostTool {
  const bare = ((tool.execute as Fields)[BARE_EXECUTE] ?? tool.execute) as Execute
  // Before version 5 the AI SDK said `parameters`.
  const input = readSchema(id, 'input', tool.inputSchema ?? tool.parameters)
  const output = readSchema(id, 'output', tool.outputSchema)
  const checkReply = outputCheck(id, output)
  const approvalTest = approvalTestOf(id, tool)
  const contextFor = contextMaker(id, tool)

  function execute(value: unknown, context: ToolContext): unknown {
    const reply = finalReply(bare.call(tool, value, context), context)
    return checkReply ? andThen(reply, checkReply) : reply
  }

  return {
    input: input?.json,
    output: output?.json,
    checkedInput: input?.json,
    checkedOutput: checkReply ? undefined : output?.json,
    hasOwnValidator: input?.validate !== undefined,
    mayNeedApproval: approvalTest !== undefined,
    parse: inputCheck(id, input),
    needsApproval: approvalTest && ((value, scope) => approvalTest(value, scope.context)),
    execute: contextFor
      ? (value, scope) => andThen(contextFor(scope), (context) => execute(value, context as ToolContext))
      : (value, scope) => execute(value, scope.context),
  }
}
