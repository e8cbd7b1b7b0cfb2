import type { FunctionTool } from '@openai/agents'
import { messageOf } from '../base/objects.js'
import type { AgentTool } from '../tools/types.js'
import { parametersOf } from './agent-tool.js'
import { contentParts, typedText } from './model-output.js'

type Parameters = FunctionTool['parameters']

/** A code mode's `tool` or `searchTool` for the OpenAI Agents SDK. */
export function toOpenAIAgentsTool<Context = unknown>(
  tool: AgentTool<unknown, unknown>,
): FunctionTool<Context, Parameters> {
  const parameters = parametersOf('toOpenAIAgentsTool', tool) as Parameters

  function failure(message: string): object {
    return { success: false, logs: [], error: { name: 'ValidationError', message: `${tool.id}: ${message}` } }
  }

  return {
    type: 'function',
    name: tool.id,
    description: tool.description,
    parameters,
    // Strict mode allows no optional key.
    strict: Object.keys(parameters.properties).length === parameters.required.length,
    needsApproval: () => Promise.resolve(false),
    isEnabled: () => Promise.resolve(true),
    // A throw would end the agent's whole run, so bad input is answered.
    async invoke(runContext, json, details) {
      let input: unknown
      try {
        input = JSON.parse(json)
      } catch (thrown) {
        return failure(`the arguments are not JSON: ${messageOf(thrown)}`)
      }
      const { issues } = await tool.inputSchema['~standard'].validate(input)
      if (issues) return failure(issues.map((issue) => issue.message).join('; '))
      const output = await tool.execute(input, {
        context: (runContext as typeof runContext | undefined)?.context,
        runContext,
        toolCallId: details?.toolCall?.callId,
        abortSignal: details?.signal,
      })
      const parts = contentParts(output, typedText, ({ data, mimeType }) => ({
        type: 'image',
        image: `data:${mimeType};base64,${data}`,
      }))
      return parts ?? output
    },
  }
}
