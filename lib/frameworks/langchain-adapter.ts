import { type DynamicStructuredTool, tool as defineTool } from '@langchain/core/tools'
import type { JsonSchema7Type } from '@langchain/core/utils/json_schema'
import type { AgentTool } from '../tools/types.js'
import { parametersOf } from './agent-tool.js'
import { contentParts, typedText } from './model-output.js'

interface Config {
  signal?: AbortSignal
  toolCall?: { id?: string }
}

/** A code mode's `tool` or `searchTool` for LangChain and LangGraph. */
export function toLangChainTool<Input extends object, Output>(
  tool: AgentTool<Input, Output>,
): DynamicStructuredTool<JsonSchema7Type, Input, Input, Output> {
  const schema = parametersOf('toLangChainTool', tool) as JsonSchema7Type

  async function run(input: unknown, { signal, ...config }: Config): Promise<unknown> {
    const toolCallId = config.toolCall?.id
    const output = await tool.execute(input as Input, { ...config, toolCallId, abortSignal: signal })
    // Only a model's tool call is answered with a message.
    if (toolCallId === undefined) return output
    return contentParts(output, typedText, (image) => image) ?? JSON.stringify(output)
  }

  const made: unknown = defineTool(run, { name: tool.id, description: tool.description, schema })
  return made as DynamicStructuredTool<JsonSchema7Type, Input, Input, Output>
}
