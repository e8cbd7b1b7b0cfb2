// A request to the store that is made outside any run.
import type { Storage } from '../durable/durable-call.js'
import { fromStore } from '../durable/store-errors.js'

/** However short the runs' timeout is. */
const MIN_WAIT_MS = 10_000

export function askStore<Answer>({ timeout }: Storage, ask: () => Promise<Answer>): Promise<Answer> {
  return fromStore(ask, Math.max(timeout, MIN_WAIT_MS))
}
