// QuickJS recurses on two stacks at once, and can watch only the one in its memory. If the thread's own stack
// runs out first, the program gets no error that it could catch.
import type { Machine } from './machine.js'
import type { EngineOptions } from './messages.js'
import { Realm } from './realm.js'

/** Recursion through a builtin takes more of the thread's stack than plain calls do. */
const PROBE = '(function recurse() { [0].map(recurse) })()'
/** Frames change size when the browser optimises QuickJS. */
const SAFE_SHARE = 0.8

/** The largest stack limit, up to the one asked for, that this thread's stack outlasts. */
export function fitStackToThread(machine: Machine, { maxStackSizeBytes }: EngineOptions): number {
  machine.save()
  machine.limitStack(maxStackSizeBytes)
  try {
    new Realm(machine).evaluate(PROBE, 'probe.js')
    return maxStackSizeBytes
  } catch {
    return Math.floor(machine.stackBytes * SAFE_SHARE)
  } finally {
    machine.restore()
  }
}
