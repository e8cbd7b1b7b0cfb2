import { isThenable } from './objects.js'

function ignore(): void {}

/** Whoever only watches a run cannot disturb it, by throwing or by rejecting. */
export function callHook<Argument>(hook: (argument: Argument) => unknown, argument: Argument): void {
  try {
    const returned = hook(argument)
    if (isThenable(returned)) returned.then(undefined, ignore)
  } catch {
    // As above.
  }
}

/** The same for a tracer's code. Undefined if it threw. */
export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}
