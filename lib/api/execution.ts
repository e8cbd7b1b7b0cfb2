// What a code mode does with a call of its tool, and with a resume.
import type { Entry, StoredEntry } from '../adapters/shared/entry.js'
import { namedError } from '../base/objects.js'
import { type CodeModeOutcome, refusal } from '../base/outcome.js'
import { keeperInBook } from '../durable/book-keeper.js'
import { DurableCall, type StartRun, type Storage } from '../durable/durable-call.js'
import { conversationOfRun, storedRuns } from '../durable/runs.js'
import { undoRun } from '../durable/undo.js'
import { outcomeOfTwin } from '../jobs/twins.js'
import type { Caller, CodeInput } from '../run/caller.js'
import { inputProblem } from './code-input.js'
import type { ModeSettings } from './config.js'
import { OuterCalls } from './outer-call.js'
import { type Carriage, createRunner, type Runner } from './runner.js'
import { bookOf } from './storage.js'
import type { Toolset } from './toolset.js'
import type { Toolsets } from './toolsets.js'

/** No run has begun yet whose timeout or abort would end the wait. */
function toolsInTime(
  reading: Promise<Toolset>,
  { id, timeout }: ModeSettings,
  { context }: Caller,
): Promise<Toolset> {
  const signal = context.abortSignal as AbortSignal | undefined
  return new Promise((resolve, reject) => {
    const giveUp = (name: string, why: string): void => {
      stop()
      reject(namedError(name, `${id}: no program was started, as ${why}`))
    }
    const abort = (): void => giveUp('AbortError', 'the call was aborted')
    const timer = setTimeout(
      giveUp,
      timeout,
      'TimeoutError',
      `the \`tools\` function took more than ${timeout} ms`,
    )
    const stop = (): void => (clearTimeout(timer), signal?.removeEventListener('abort', abort))
    signal?.addEventListener('abort', abort)
    void reading.then(resolve, reject).finally(stop)
  })
}

export function createExecution(
  settings: ModeSettings,
  toolsets: Toolsets,
  carriage: Carriage,
  storage: Storage | undefined,
): Pick<Entry, 'start' | 'stored'> {
  const runners = new WeakMap<Toolset, Runner>()

  function runnerOf(toolset: Toolset): Runner {
    if (!runners.has(toolset)) runners.set(toolset, createRunner(settings, toolset, carriage))
    return runners.get(toolset)!
  }
  runnerOf(toolsets.common) // Throws at set-up for a check that cannot be had.

  /** Gives `act` the way to start a run on the caller's tools. */
  function withTools(
    caller: Caller,
    act: (start: StartRun, toolset: Toolset) => Promise<CodeModeOutcome>,
  ): Promise<CodeModeOutcome> {
    const on = (toolset: Toolset): Promise<CodeModeOutcome> =>
      act((code, runsFor, keeper, resumed) => {
        const searches = runsFor.searches || resumed?.builtins.includes('searchTools')
        const region = resumed && { timeZone: resumed.timeZone, locale: resumed.locale }
        const whole = searches ? toolsets.withSearch(toolset) : toolset
        return runnerOf(runsFor.program ? toolsets.withInput(whole, runsFor.program.tools) : whole)(
          code,
          runsFor,
          keeper,
          region,
        )
      }, toolset)
    return toolsets.vary
      ? toolsInTime(toolsets.of(caller.context), settings, caller).then(on)
      : on(toolsets.common)
  }

  const begin = (input: CodeInput, caller: Caller): Promise<CodeModeOutcome> =>
    withTools(caller, async (start, { catalog }) => {
      const twin = storage && settings.jobs && (await outcomeOfTwin(storage, catalog, input, caller))
      if (twin) return twin
      if (storage) return new DurableCall(storage, start, caller).execute(input)
      const keeper = keeperInBook(bookOf(settings), input, caller)
      return 'success' in keeper ? keeper : start(input.code, caller, keeper)
    })

  const stored: StoredEntry | undefined = storage && {
    resume: async (runId, decisions, caller) =>
      withTools(caller, (start) => new DurableCall(storage, start, caller).resume(runId, decisions)),
    undo: async (runId, caller) =>
      storage.live.addUndo(undoRun(storage, (await toolsets.of(caller.context)).members, runId, caller)),
    runsOf: ({ conversation }) => storedRuns({ ...storage, conversationOf: () => conversation }),
    conversationOf: (runId) => conversationOfRun(storage, runId),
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
