// Why a resume or a retry does not begin, with or without a store.
import { namedError } from '../base/objects.js'

export const CHECK_FIRST = 'Its writes may have been made, so check them before you make them again.'

export function busyError(runId: string): Error {
  return namedError(
    'BusyError',
    `Nothing ran, as run ${runId} or a retry of it is under way. Try again shortly.`,
  )
}
