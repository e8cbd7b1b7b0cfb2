// What a code mode does with a call of its tool, and with a resume.
import type { Entry, StoredEntry } from '../adapters/shared/entry.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { keeperInBook } from '../durable/book-keeper.js'
import { DurableCall, type Start, type Storage } from '../durable/durable-call.js'
import { storedRuns } from '../durable/runs.js'
import { undoRun } from '../durable/undo.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { inputProblem } from './code-input.js'
import type { Settings } from './config.js'
import { OuterCalls } from './outer-call.js'
import { createRunner, type Route, type Runner } from './runner.js'
import { bookOf } from './storage.js'
import { type Toolset, withSearch } from './toolset.js'

export function createExecution(
  settings: Settings,
  toolset: Toolset,
  route: Route,
  storage: Storage | undefined,
): Pick<Entry, 'start' | 'stored'> {
  const plain = createRunner(settings, toolset, route)
  let searching: Runner | undefined

  function runnerFor(caller: Caller, builtins?: readonly string[]): Runner {
    if (!caller.searches && !builtins?.includes('searchTools')) return plain
    return (searching ??= createRunner(settings, withSearch(toolset, route.learning?.annotate), route))
  }
  const startKept: Start = (code, caller, keeper, resumed) => {
    const region = resumed && { timeZone: resumed.timeZone, locale: resumed.locale }
    return runnerFor(caller, resumed?.builtins)(code, caller, keeper, region)
  }

  async function begin(input: CodeInput, caller: Caller): Promise<CodeModeOutcome> {
    if (storage) return new DurableCall(storage, startKept, caller).execute(input)
    const keeper = keeperInBook(bookOf(settings), input, caller)
    return 'success' in keeper ? keeper : startKept(input.code, caller, keeper)
  }

  const stored: StoredEntry | undefined = storage && {
    resume: async (runId, decisions, caller) =>
      new DurableCall(storage, startKept, caller).resume(runId, decisions),
    undo: (runId, caller) => undoRun(storage, toolset.members, runId, caller),
    runsOf: ({ conversation }) => storedRuns({ ...storage, conversationOf: () => conversation }),
  }

  const outerCalls = new OuterCalls(storage && { storage, stored: stored! })

  return {
    async start(given, caller) {
      const problem = inputProblem(given)
      if (problem !== undefined) return refusal('ValidationError', `${settings.id}: ${problem}`)
      const { code, retryOf, skip, repeat } = given
      const input = { code, retryOf: retryOf || undefined, skip, repeat }
      return outerCalls.joinOrBegin(caller, (keyed) => begin(input, keyed))
    },
    stored,
  }
}
