import { MAX_TIMER_MS } from '../../base/limits.js'

export type Timer = ReturnType<typeof setTimeout>

/** A timer counts from the start of the current millisecond, and so can fire that much early. */
function notBefore(ms: number): number {
  return Math.min(Math.ceil(ms) + 1, MAX_TIMER_MS)
}

/** Does not keep the process alive: a run that waits for it does. */
export function later(ms: number, action: () => void): Timer {
  const timer = setTimeout(action, notBefore(ms))
  timer.unref?.()
  return timer
}

/** Ends early when `signal` fires. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, notBefore(ms))
    function wake(): void {
      clearTimeout(timer)
      signal.removeEventListener('abort', wake)
      resolve()
    }
    signal.addEventListener('abort', wake)
  })
}
