// AbortController and AbortSignal, and the EventTarget that they stand on.
import 'core-js/modules/web.dom-exception.constructor.js'
import 'core-js/modules/web.dom-exception.to-string-tag.js'
import {
  defineEventAttribute,
  Event,
  EventTarget,
  setErrorHandler,
  setWarningHandler,
} from 'event-target-shim'
import type { GlobalsModule, Kit } from '../kit.js'

export default function abort(kit: Kit): GlobalsModule {
  setErrorHandler((thrown) => kit.fail(thrown))
  setWarningHandler(() => {})
  const reasons = new WeakMap<AbortSignal, unknown>()

  function signalAbort(
    signal: AbortSignal,
    reason: unknown = new DOMException('This operation was aborted', 'AbortError'),
  ): void {
    if (signal.aborted) return
    reasons.set(signal, reason)
    signal.dispatchEvent(new Event('abort'))
  }

  class AbortSignal extends EventTarget {
    static abort(reason?: unknown): AbortSignal {
      const signal = new AbortSignal()
      signalAbort(signal, reason)
      return signal
    }

    static timeout(ms: number): AbortSignal {
      const signal = new AbortSignal()
      const expire = (): void =>
        signalAbort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError'))
      kit.load('timers').globals.setTimeout(expire, ms).unref()
      return signal
    }

    static any(sources: Iterable<AbortSignal>): AbortSignal {
      const signal = new AbortSignal()
      for (const source of sources) {
        if (source.aborted) signalAbort(signal, source.reason)
        else source.addEventListener('abort', () => signalAbort(signal, source.reason))
      }
      return signal
    }

    get aborted(): boolean {
      return reasons.has(this)
    }

    get reason(): unknown {
      return reasons.get(this)
    }

    throwIfAborted(): void {
      if (this.aborted) throw this.reason
    }

    get [Symbol.toStringTag](): string {
      return 'AbortSignal'
    }
  }
  defineEventAttribute(AbortSignal.prototype, 'abort')

  class AbortController {
    readonly #signal = new AbortSignal()

    get signal(): AbortSignal {
      return this.#signal
    }

    abort(reason?: unknown): void {
      signalAbort(this.#signal, reason)
    }

    get [Symbol.toStringTag](): string {
      return 'AbortController'
    }
  }

  return { globals: { AbortController, AbortSignal, Event, EventTarget } }
}
