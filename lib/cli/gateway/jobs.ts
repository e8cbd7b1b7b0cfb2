// `mcp` and `runs` have jobs whenever their store outlasts them.
import { entryOf } from '../../adapters/shared/entry.js'
import type { CodeMode, CodeModeConfig } from '../../api/types.js'
import type { Jobs } from '../../jobs/jobs.js'
import type { CommandSettings } from '../config/settings.js'
import { reasonOf, reportOnce } from '../io/report.js'
import type { OpenStore } from './store.js'

/** How long the writes under way may take when the command stops. */
export const GRACE_MS = 8000

export function jobsFor(settings: CommandSettings, store: OpenStore): CodeModeConfig['jobs'] {
  if (settings.store === undefined) return undefined
  try {
    store.checkWakeUps!()
    return { onError: (error) => reportOnce(reasonOf(error)) }
  } catch (error) {
    reportOnce(`Runs end at their timeout. ${reasonOf(error)}`)
    return undefined
  }
}

export const jobsOf = ({ tool }: CodeMode): Jobs | undefined => entryOf(tool)!.stored?.jobs

/** For a command that is about one run, and must not take up others just before it exits. */
export function withoutWaking<Mode extends CodeMode>(mode: Mode): Mode {
  void jobsOf(mode)?.stopListening()
  return mode
}
