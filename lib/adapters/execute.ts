// The code tool's own `execute`. Mastra and TanStack AI take the tool as it is, so this recognises them.
import { type Fields, isObject } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { CodeInput } from '../run/caller.js'
import { callScopeOf } from '../tools/host-tool.js'
import { executeUnderMastra, isMastraAgentCall } from './mastra/code-tool.js'
import type { Delivery, Entry } from './shared/entry.js'
import { executeUnderTanStack, isTanStackCall, tanStackOutput } from './tanstack/code-tool.js'

/** `tool` may be the application's copy, with fields of its own. `delivery` is given where the call came through an adapter. */
export async function execute(
  tool: Fields,
  entry: Entry,
  input: CodeInput,
  context: unknown,
  delivery: Delivery | undefined,
): Promise<CodeModeOutcome> {
  // In a nested run, the framework's call is the outer program's.
  if (!delivery && isObject(context) && !callScopeOf(context)) {
    if (isTanStackCall(context))
      return tanStackOutput(await executeUnderTanStack(tool, entry, input, context))
    if (isMastraAgentCall(context))
      return executeUnderMastra(tool, entry, input, context) as Promise<CodeModeOutcome>
  }
  return entry.start(input, entry.callerOf(context, delivery))
}
