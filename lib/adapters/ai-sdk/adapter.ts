import type { Tool } from 'ai'
import type { AgentTool, AgentToolSchema } from '../../tools/types.js'
import { parametersOf } from '../shared/agent-tool.js'
import { deliver, type Delivery, entryOf } from '../shared/entry.js'
import { type CallOptions, identityOf, onInputAvailable } from './identity.js'
import { aiSdkOutput, noteVersion } from './output.js'
import { withProgress } from './progress.js'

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
    const start = async (listener?: Delivery['listener']): Promise<Output> =>
      deliver(tool, input, options, { ...(await identityOf(input, options)), listener })
    return isDurable ? withProgress(start) : start()
  }
  const made = {
    description: tool.description,
    inputSchema,
    execute,
    onInputAvailable,
    toModelOutput: ({ output }: { output: unknown }) => aiSdkOutput(output),
  }
  // Version 4's name for it.
  return Object.defineProperty(made, 'parameters', { value: inputSchema }) as unknown as Tool<Input, Output>
}
