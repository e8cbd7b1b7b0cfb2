// For a loop that waits on what another host does, and can only look again.
const FIRST_DELAY_MS = 10
const LONGEST_DELAY_MS = 500

/** Gives the function to await between looks. Each wait is twice as long as the last. */
export function pollingPause(): () => Promise<void> {
  let delayMs = FIRST_DELAY_MS
  return async () => {
    await new Promise((resolve) => setTimeout(resolve, delayMs))
    delayMs = Math.min(delayMs * 2, LONGEST_DELAY_MS)
  }
}
