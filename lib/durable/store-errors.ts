// How trouble with a store is told.
import { messageOf, namedError } from '../base/objects.js'

export function storeError(thrown: unknown): Error {
  return namedError('StoreError', `The store failed: ${messageOf(thrown)}`)
}

/** Rejects with a `StoreError`, also when the store has not answered in time. */
export function fromStore<Answer>(ask: () => Promise<Answer>, timeoutMs: number): Promise<Answer> {
  let timer: ReturnType<typeof setTimeout>
  return new Promise<Answer>((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`it did not answer within ${timeoutMs}ms`)), timeoutMs)
    ask().then(resolve, reject)
  })
    .catch((thrown) => Promise.reject(storeError(thrown)))
    .finally(() => clearTimeout(timer))
}
