// Options for an MCP request whose only deadline is its caller's.
import { MAX_TIMER_MS } from '../../base/limits.js'

export interface RequestOptions {
  timeout: number
  signal?: AbortSignal
}

/** The SDK has no "never", and gives up after 60 s by default. */
const NO_TIMEOUT_MS = MAX_TIMER_MS

const pendingBySignal = new WeakMap<AbortSignal, Set<AbortController>>()

function pendingOn(signal: AbortSignal): Set<AbortController> {
  const known = pendingBySignal.get(signal)
  if (known) return known
  const pending = new Set<AbortController>()
  pendingBySignal.set(signal, pending)
  signal.addEventListener('abort', () => pending.forEach((request) => request.abort(signal.reason)), {
    once: true,
  })
  return pending
}

/**
 * SDK 1 never removes its abort listener. With a shared signal it would keep one per request, and later
 * cancel requests that had long been answered. So each request gets a signal of its own.
 */
export async function cancellable<T>(
  signal: AbortSignal | undefined,
  request: (options: RequestOptions) => Promise<T>,
): Promise<T> {
  if (!signal) return request({ timeout: NO_TIMEOUT_MS })
  signal.throwIfAborted()
  const controller = new AbortController()
  const pending = pendingOn(signal).add(controller)
  try {
    return await request({ timeout: NO_TIMEOUT_MS, signal: controller.signal })
  } finally {
    pending.delete(controller)
  }
}
