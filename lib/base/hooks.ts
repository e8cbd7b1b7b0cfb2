import { isThenable } from './objects.js'

function ignore(): void {}

/** Calls someone who only watches a run, and so cannot disturb it by throwing or rejecting. Undefined if it threw. */
export function quietly<Result>(action: () => Result): Result | undefined {
  try {
    const returned = action()
    if (isThenable(returned)) returned.then(undefined, ignore)
    return returned
  } catch {
    return undefined
  }
}
