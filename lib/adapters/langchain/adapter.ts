import { type DynamicStructuredTool, tool as defineTool } from '@langchain/core/tools'
import type { JsonSchema7Type } from '@langchain/core/utils/json_schema'
import { type Fields, isObject } from '../../base/objects.js'
import { type CodeModeOutcome, wroteNothing } from '../../base/outcome.js'
import { callScopeOf } from '../../tools/host-tool.js'
import type { AgentTool } from '../../tools/types.js'
import { parametersOf, strictSchema } from '../shared/agent-tool.js'
import { callKey, isUnique } from '../shared/call-key.js'
import { modelView, typedText } from '../shared/model-view.js'
import { deliver, type Delivery, entryOf } from '../shared/entry.js'
import { executeInGraph, keyInNode, nodeOf } from './pausing.js'

interface Config {
  signal?: AbortSignal
  toolCall?: { id?: string }
}

/** After an inner tool's interrupt LangGraph would run the program from its start, so no write may have happened. */
function canRunAgain(outcome: CodeModeOutcome): boolean {
  return outcome.error?.name === 'PauseError' && wroteNothing(outcome)
}

async function keyOutsideGraph(input: unknown, id: unknown): Promise<string | undefined> {
  return typeof id === 'string' && isUnique(id) ? callKey(['langchain', id], input) : undefined
}

/** LangChain checks a call against the strict schema, and other models leave keys out. */
function withNulls(input: unknown, optional: string[]): unknown {
  if (!isObject(input)) return input
  if (input.type === 'tool_call') return { ...input, args: withNulls(input.args, optional) }
  return { ...input, ...Object.fromEntries(optional.map((key) => [key, input[key] ?? null])) }
}

/** A code mode's `tool` or `searchTool` for LangChain and LangGraph. With a store, a paused run is an interrupt. */
export function toLangChainTool<Input extends object, Output>(
  tool: AgentTool<Input, Output>,
): DynamicStructuredTool<JsonSchema7Type, Input, Input, Output> {
  const parameters = parametersOf('toLangChainTool', tool)
  // Whether the model is in strict mode is not known here.
  const schema = strictSchema(parameters)
  const optional = schema.required.filter((key) => !(parameters.required as string[]).includes(key))
  const entry = entryOf(tool)

  async function execute(input: Input, context: Fields): Promise<unknown> {
    const start = (delivery: Delivery) => deliver(tool, input, context, delivery) as Promise<CodeModeOutcome>
    if (!entry) return start({})
    const isNested = callScopeOf(context) !== undefined
    // In a nested run, the node and the call are the outer program's.
    const node = isNested ? undefined : nodeOf(context)
    if (node && entry.stored) return executeInGraph(start, entry, input, context, node)
    const key = await (node
      ? keyInNode(input, context, node)
      : keyOutsideGraph(input, !isNested && context.toolCallId))
    if (entry.stored) return start({ key })
    const signals: Fields[] = []
    const outcome = await start({ key, onSignal: (signal) => signals.push(signal) })
    const interrupt = signals.find((signal) => signal.is_bubble_up)
    if (interrupt && canRunAgain(outcome)) throw interrupt as unknown as Error
    return outcome
  }

  async function run(input: unknown, { signal, ...config }: Config): Promise<unknown> {
    const toolCallId = config.toolCall?.id
    const output = await execute(input as Input, { ...config, toolCallId, abortSignal: signal })
    // Only a model's tool call is answered with a message.
    if (toolCallId === undefined) return output
    const { json, parts } = modelView(output, typedText, (image) => image)
    return parts ?? JSON.stringify(json)
  }

  const made = defineTool(run, {
    name: tool.id,
    description: tool.description,
    schema: schema as JsonSchema7Type,
  })
  const invoke = made.invoke.bind(made)
  made.invoke = (input, config) => invoke(withNulls(input, optional) as typeof input, config)
  return made as unknown as DynamicStructuredTool<JsonSchema7Type, Input, Input, Output>
}
