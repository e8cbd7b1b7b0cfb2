// Mastra and TanStack AI take the code tool as it is, so its own `execute` recognises them.
import { isObject } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { DurableRuns } from '../run/types.js'
import { executeUnderMastra, isMastraAgentCall } from './mastra/code-tool.js'
import { executeUnderTanStack, isTanStackCall, tanStackOutput } from './tanstack/code-tool.js'

export function executeForCaller<Input>(
  run: (input: Input, context?: object) => Promise<CodeModeOutcome>,
  durable: DurableRuns | undefined,
  input: Input,
  context: object | undefined,
): Promise<CodeModeOutcome> {
  // In a nested run, the framework's call is the outer program's.
  if (!isObject(context) || context.codeMode) return run(input, context)
  const start = (inner: object): Promise<CodeModeOutcome> => run(input, inner)
  if (isTanStackCall(context))
    return (durable ? executeUnderTanStack(start, durable, input, context) : start(context)).then(
      tanStackOutput,
    )
  if (durable && isMastraAgentCall(context))
    return executeUnderMastra(start, durable, input, context) as Promise<CodeModeOutcome>
  return start(context)
}
