// Joins a config's `jobs` to a code mode, and gives any code mode its `drain`.
import type { Entry } from '../adapters/shared/entry.js'
import { MAX_TIMER_MS } from '../base/limits.js'
import { checkOptionNames, integerOption } from '../base/options.js'
import type { Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'
import { Jobs } from '../jobs/jobs.js'
import type { DrainOptions, JobControls } from '../jobs/types.js'
import type { CodeModeRuns } from '../run/types.js'
import type { Builtin } from '../tools/builtin.js'
import type { ModeSettings } from './config.js'
import { callerContext } from './context.js'

/** How long a drain waits for the handlers of wake-ups, beyond its grace. Those that it leaves come again. */
const HANDLERS_MS = 5000

/** The core answers its calls, so they never get here. */
export const WAIT_FOR: Builtin = { name: 'waitFor', input: {}, gather: () => ({}), run: () => undefined }

export function jobsOf(
  owner: string,
  settings: ModeSettings,
  storage: Storage | undefined,
  entry: Entry,
): Jobs | undefined {
  if (!settings.jobs) return undefined
  if (entry.isForeign)
    throw new TypeError(
      `${owner}: jobs need a transport that can replay a run, which only this package's can`,
    )
  const stored = entry.stored!
  const ways = { start: entry.start, resume: stored.resume }
  return (stored.jobs = new Jobs(storage!, settings.jobs, settings, ways, callerContext))
}

export function jobControls(jobs: Jobs, { callerOf }: Entry, runs: CodeModeRuns): JobControls {
  return {
    start: async (input, context) => jobs.start(input, callerOf(context)),
    runs: {
      ...runs,
      wait: async (runId, context) => jobs.wait(runId, callerOf(context)),
      cancel: async (runId, context) => jobs.cancel(runId, callerOf(context)),
      signal: async (runId, name, data, context) => jobs.signal(runId, name, data, callerOf(context)),
    },
  }
}

export async function drain(
  { live, timeout }: ModeSettings,
  jobs: Jobs | undefined,
  options: DrainOptions = {},
): Promise<void> {
  checkOptionNames('drain', options, ['graceMs'])
  const rule = { fallback: timeout, min: 0, max: MAX_TIMER_MS - HANDLERS_MS }
  const graceMs = integerOption('drain', 'graceMs', options.graceMs, rule)
  const stopping = jobs && fromStore(() => jobs.stopListening(), graceMs + HANDLERS_MS).catch(() => {})
  await Promise.all([live.drain(graceMs), stopping])
}
