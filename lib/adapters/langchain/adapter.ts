import { type DynamicStructuredTool, tool as defineTool } from '@langchain/core/tools'
import type { JsonSchema7Type } from '@langchain/core/utils/json_schema'
import type { Fields } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { AgentTool } from '../../tools/types.js'
import { durableOf, parametersOf, withNullableKeys } from '../shared/agent-tool.js'
import { modelView, typedText } from '../shared/model-view.js'
import { SIGNALS } from '../../tools/signals.js'
import { executeInGraph, nodeOf } from './pausing.js'

interface Config {
  signal?: AbortSignal
  toolCall?: { id?: string }
}

/** After an inner tool's interrupt LangGraph would run the program from its start, so no write may have happened. */
function canRunAgain({ error, writes = [], writesOmitted }: CodeModeOutcome): boolean {
  return error?.name === 'PauseError' && !writesOmitted && writes.every(({ state }) => state === 'failed')
}

/** A code mode's `tool` or `searchTool` for LangChain and LangGraph. With a store, a paused run is an interrupt. */
export function toLangChainTool<Input extends object, Output>(
  tool: AgentTool<Input, Output>,
): DynamicStructuredTool<JsonSchema7Type, Input, Input, Output> {
  const schema = withNullableKeys(parametersOf('toLangChainTool', tool)) as JsonSchema7Type
  const durable = durableOf(tool)

  async function execute(input: Input, context: Fields): Promise<unknown> {
    const start = (inner: object) => tool.execute(input, inner) as Promise<CodeModeOutcome>
    if (durable) {
      // In a nested run, the node is the outer program's.
      const node = context.codeMode ? undefined : nodeOf(context)
      return node ? executeInGraph(start, durable, input, context, node) : start(context)
    }
    const signals: Fields[] = []
    const outcome = await start({ ...context, [SIGNALS]: signals })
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

  const made: unknown = defineTool(run, { name: tool.id, description: tool.description, schema })
  return made as DynamicStructuredTool<JsonSchema7Type, Input, Input, Output>
}
