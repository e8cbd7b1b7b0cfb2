// Checks a config's `jobs`.
import { DAY_MS } from '../base/limits.js'
import { isObject, messageOf } from '../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../base/options.js'
import { needWakeUps } from '../stores/features.js'
import type { CodeModeStore } from '../stores/store.js'
import type { JobsOptions } from './types.js'

export type JobSettings = JobsOptions & Required<Pick<JobsOptions, 'maxMs' | 'onError'>>

const HOOKS = ['context', 'onOutcome', 'onError'] as const
const REPEAT_WARNING_MS = 60_000

/** A store that is down fails every poll, and one line about that is enough. */
function quietWarner(): (error: unknown) => void {
  let last = { message: '', at: 0 }
  return (error) => {
    const message = messageOf(error)
    if (message === last.message && Date.now() < last.at + REPEAT_WARNING_MS) return
    last = { message, at: Date.now() }
    console.warn(`codemode-isolate: jobs: ${message}`)
  }
}

export function readJobs(
  owner: string,
  jobs: JobsOptions | undefined,
  store: CodeModeStore | undefined,
): JobSettings | undefined {
  if (jobs === undefined) return undefined
  if (!isObject(jobs as unknown))
    throw wrongOption(owner, 'jobs', 'an object like { context, onOutcome }', jobs)
  checkOptionNames(`${owner}: jobs`, jobs, [...HOOKS, 'maxMs'])
  for (const hook of HOOKS) {
    if (jobs[hook] !== undefined && typeof jobs[hook] !== 'function')
      throw wrongOption(owner, `jobs.${hook}`, 'a function', jobs[hook])
  }
  if (!store) throw new TypeError(`${owner}: jobs need a store, such as store: new SqliteStore(path)`)
  needWakeUps(store, `${owner}: jobs`)
  const rule = { fallback: 30 * DAY_MS, min: 1, max: 3650 * DAY_MS }
  return {
    ...jobs,
    maxMs: integerOption(owner, 'jobs.maxMs', jobs.maxMs, rule),
    onError: jobs.onError ?? quietWarner(),
  }
}
