import type { Tool } from 'ai'
import type { AgentTool } from '../tools/types.js'
import { parametersOf } from './agent-tool.js'
import { toModelOutput } from './model-output.js'

/** A code mode's `tool` or `searchTool` for the Vercel AI SDK, whose name for it is its key in `tools`. */
export function toAiSdkTool<Input extends object, Output>(
  tool: AgentTool<Input, Output>,
): Tool<Input, Output> {
  parametersOf('toAiSdkTool', tool)
  return {
    description: tool.description,
    inputSchema: tool.inputSchema,
    execute: (input: Input, options: object) => tool.execute(input, options),
    toModelOutput,
  } as unknown as Tool<Input, Output>
}
