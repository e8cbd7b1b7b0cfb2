import type { FlexibleSchema, ModelMessage, Tool } from 'ai'
import type { AgentTool, AgentToolSchema, CallerContext } from '../../tools/types.js'
import { parametersOf } from '../shared/agent-tool.js'
import type { WithContext } from '../shared/code-mode.js'
import { deliver, type Delivery, entryOf } from '../shared/entry.js'
import { type CallOptions, identityOf, onInputAvailable } from './identity.js'
import { withProgress } from './progress.js'
import { installedSdkOutput } from './version.js'

/** An entry of `toolsContext` may be left out unless the context has a field that is required. */
type EntryOfToolsContext<Context> = Record<never, never> extends Context ? Context | undefined : Context

interface ContextOptions<Context> {
  toolCallId: string
  messages: ModelMessage[]
  abortSignal?: AbortSignal
  context?: EntryOfToolsContext<Context>
}

/** The SDK's `Tool`, whose parameter for the context exists only from version 7. */
export interface AiSdkTool<Input, Output, Context = CallerContext> {
  description: string
  inputSchema: FlexibleSchema<Input>
  contextSchema?: FlexibleSchema<EntryOfToolsContext<Context>>
  execute: (input: Input, options: ContextOptions<Context>) => Promise<Output>
  needsApproval?:
    boolean | ((input: Input, options: ContextOptions<Context>) => boolean | PromiseLike<boolean>)
  toModelOutput?: Tool<Input, Output>['toModelOutput']
  providerOptions?: Tool['providerOptions']
  strict?: boolean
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
export function toAiSdkTool<Input extends object, Output, Context = CallerContext>(
  tool: AgentTool<Input, Output> & WithContext<Context>,
): AiSdkTool<Input, Output, Context> {
  parametersOf('toAiSdkTool', tool)
  const inputSchema = refusingOldVersions(tool.inputSchema)
  const isDurable = entryOf(tool)?.stored !== undefined
  function execute(input: Input, options: CallOptions = {}): Promise<Output> {
    const start = async (listener?: Delivery['listener']): Promise<Output> =>
      deliver(tool, input, options, { ...(await identityOf(input, options)), listener })
    return isDurable ? withProgress(start) : start()
  }
  const made = {
    description: tool.description,
    inputSchema,
    execute,
    onInputAvailable,
    toModelOutput: ({ output }: { output: unknown }) => installedSdkOutput(output),
  }
  // Version 4's name for it.
  return Object.defineProperty(made, 'parameters', { value: inputSchema }) as unknown as AiSdkTool<
    Input,
    Output,
    Context
  >
}
