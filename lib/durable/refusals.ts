// Why a run cannot be had, with or without a store.
import { namedError } from '../base/objects.js'
import { describeValue } from '../base/options.js'

export const CHECK_FIRST = 'Its writes may have been made, so check them before you make them again.'

export function busyError(runId: string): Error {
  return namedError(
    'BusyError',
    `Nothing ran, as run ${runId} or a retry of it is under way. Try again shortly.`,
  )
}

export function notFoundError(runId: string): Error {
  return namedError(
    'NotFoundError',
    `This conversation has no run ${describeValue(runId)}. Its id may be wrong, or it has expired.`,
  )
}
