// The time that one request or call may take, from its start to the end of its reply.
import { namedError } from './objects.js'

/**
 * Gives `request` a signal that fires with `signal`, or with a `TimeoutError` after `timeoutMs`. Rejects with that
 * reason at once, even if `request` ignores its signal.
 */
export async function withinTimeout<Result>(
  timeoutMs: number,
  signal: AbortSignal | null | undefined,
  request: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted()
  const timeout = new AbortController()
  const ended = AbortSignal.any(signal ? [signal, timeout.signal] : [timeout.signal])
  const expire = (): void => timeout.abort(namedError('TimeoutError', `timed out after ${timeoutMs} ms`))
  const timer = setTimeout(expire, timeoutMs)
  const { promise: aborted, stopListening } = rejectionOnAbort(ended)
  try {
    return await Promise.race([aborted, request(ended)])
  } finally {
    clearTimeout(timer)
    stopListening()
  }
}

function rejectionOnAbort(signal: AbortSignal): { promise: Promise<never>; stopListening: () => void } {
  let onAbort: () => void
  const promise = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal.reason as Error)
    signal.addEventListener('abort', onAbort)
  })
  return { promise, stopListening: () => signal.removeEventListener('abort', onAbort) }
}
