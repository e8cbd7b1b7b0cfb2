// `codemode-isolate runs cancel` and `runs signal`. Neither needs the run's servers.
import type { JobsCodeMode } from '../api/types.js'
import { createCodeMode } from '../index.js'
import type { RunRecord } from '../run/types.js'
import { parseExactJson } from '../tools/lenient/exact-json.js'
import type { Invocation } from './arguments.js'
import type { Config } from './config/config.js'
import { withoutWaking } from './gateway/jobs.js'
import type { OpenStore } from './gateway/store.js'
import { reasonOf, report, UsageError } from './io/report.js'
import { printOutcome } from './terminal.js'

function runsOf({ conversation }: RunRecord, store: OpenStore): JobsCodeMode['runs'] {
  return withoutWaking(createCodeMode({ tools: [], store, jobs: {}, conversation: () => conversation })).runs
}

export async function cancel(
  run: RunRecord,
  config: Config,
  store: OpenStore,
  { json }: Invocation,
  stop: AbortSignal,
): Promise<number> {
  const { runId, status } = run
  if (status === 'failed' || status === 'succeeded')
    throw new UsageError(`Run ${runId} has ended: its status is ${status}.`)
  const outcome = await runsOf(run, store).cancel(runId, { abortSignal: stop })
  if (json) console.log(JSON.stringify(outcome))
  else printOutcome(outcome, runId, config.path)
  return 0
}

export async function signal(run: RunRecord, store: OpenStore, { operands }: Invocation): Promise<number> {
  const [, , name, text, surplus] = operands
  if (!name) throw new UsageError("runs signal needs the signal's name, after the run's id.")
  if (surplus !== undefined)
    throw new UsageError("runs signal takes the signal's data as one argument. Put it in quotes.")
  let data: unknown
  try {
    data = text === undefined ? undefined : parseExactJson(text)
  } catch (error) {
    throw new UsageError(
      `Nothing was sent, as the data must be JSON, such as '{"id": 7}' or '"text"': ${reasonOf(error)}`,
    )
  }
  const isSent = await runsOf(run, store).signal(run.runId, name, data)
  report(
    isSent ? `The signal was sent to run ${run.runId}.` : `Nothing was sent, as run ${run.runId} has ended.`,
  )
  return isSent ? 0 : 1
}
