// What a code mode does with a call of its tool, and with a resume.
import type { Fields } from '../base/objects.js'
import { refusal } from '../base/outcome.js'
import { DurableCall, type Start, type Storage } from '../durable/durable-call.js'
import type { DurableRuns } from '../run/types.js'
import type { Settings } from './config.js'
import { callerContext, conversationReader } from './conversation.js'
import { createRunner, programProblem, type Route, type Runner } from './runner.js'
import { WITH_SEARCH } from '../adapters/shared/served.js'
import { durableRuns } from './storage.js'
import { type Toolset, withSearch } from './toolset.js'
import type { CodeModeTool } from './types.js'

export function createExecution(
  settings: Settings,
  toolset: Toolset,
  route: Route,
  storage: Storage | undefined,
): { execute: CodeModeTool['execute']; durable?: DurableRuns } {
  const plain = createRunner(settings, toolset, route)
  const conversationOf = conversationReader(settings)
  let searching: Runner | undefined

  function runnerFor(context: Fields | undefined, builtins?: readonly string[]): Runner {
    if (!context?.[WITH_SEARCH] && !builtins?.includes('searchTools')) return plain
    return (searching ??= createRunner(settings, withSearch(toolset, route.learning?.annotate), route))
  }
  const start: Start = (code, context, keeper, builtins) =>
    runnerFor(context, builtins)(code, context, keeper, builtins !== undefined)

  return {
    async execute(input, given) {
      const problem = programProblem(input)
      if (problem !== undefined) return refusal('ValidationError', `${settings.id}: ${problem}`)
      const { code, retryOf } = input
      const context = callerContext(given)
      if (storage) return new DurableCall(storage, start, context).execute(code, retryOf || undefined)
      conversationOf(context) // Refuses a caller whom `conversation` cannot name.
      // Running it all the same would repeat the writes that the caller counts on being skipped.
      if (retryOf)
        return refusal(
          'ValidationError',
          `${settings.id}: retryOf needs a code mode with a store. Nothing ran`,
        )
      return runnerFor(context)(code, context)
    },
    durable: storage && durableRuns(storage, start),
  }
}
