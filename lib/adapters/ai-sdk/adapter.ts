import type { ModelMessage, Tool } from 'ai'
import type { AgentTool, AgentToolSchema } from '../../tools/types.js'
import { parametersOf } from '../shared/agent-tool.js'
import { deliver, entryOf } from '../shared/entry.js'
import { callKey } from '../shared/pausing.js'
import { aiSdkOutput, noteVersion } from './output.js'
import { withProgress } from './progress.js'

interface CallOptions {
  toolCallId?: string
  messages?: ModelMessage[]
}

/** The SDK runs a call again only when it is sent the same approval of the code tool itself again. */
async function keyOf(
  input: unknown,
  { toolCallId, messages = [] }: CallOptions,
): Promise<string | undefined> {
  if (messages.at(-1)?.role !== 'tool') return undefined
  const parts = messages.findLast(({ role }) => role === 'assistant')?.content
  const results = messages.at(-1)?.content
  const concernsCall = (part: object): boolean => 'toolCallId' in part && part.toolCallId === toolCallId
  if (!Array.isArray(parts) || (Array.isArray(results) && results.some(concernsCall))) return undefined
  const request = parts.find((part) => part.type === 'tool-approval-request' && concernsCall(part))
  return request && 'approvalId' in request ? callKey(['ai-sdk', request.approvalId], input) : undefined
}

/** Before version 6 the SDK takes every schema for zod's, and starts by reading its `_def`. */
function refusingOldVersions(schema: AgentToolSchema<unknown>): object {
  return Object.defineProperty({ '~standard': schema['~standard'] }, '_def', {
    get() {
      throw new Error(
        'toAiSdkTool needs version 6 or later of "ai". Tools of an older one work inside a code mode',
      )
    },
  })
}

/** A code mode's `tool` or `searchTool` for the Vercel AI SDK, whose name for it is its key in `tools`. */
export function toAiSdkTool<Input extends object, Output>(
  tool: AgentTool<Input, Output>,
): Tool<Input, Output> {
  parametersOf('toAiSdkTool', tool)
  const inputSchema = refusingOldVersions(tool.inputSchema)
  const isDurable = entryOf(tool)?.stored !== undefined
  function execute(input: Input, options: CallOptions = {}): Promise<Output> {
    noteVersion(options)
    if (!isDurable) return deliver(tool, input, options, {})
    return withProgress(async (listener) => {
      const key = await keyOf(input, options)
      return deliver(tool, input, options, { key, listener })
    })
  }
  const made = {
    description: tool.description,
    inputSchema,
    execute,
    toModelOutput: ({ output }: { output: unknown }) => aiSdkOutput(output),
  }
  // Version 4's name for it.
  return Object.defineProperty(made, 'parameters', { value: inputSchema }) as unknown as Tool<Input, Output>
}
