// The core in the addon, for runs that keep it on this thread.
import type { Addon, FrameListener } from './addon.js'
import type { Core } from './core.js'

export function nativeCore(addon: Addon): Core {
  return {
    compileCatalog: (description, match) => addon.compileCatalog(description, match),

    openRun(catalog, settings, emit, match) {
      const run = new addon.HostedRun(catalog, settings)
      const listener: FrameListener = (_run, type, id, detail, text) => emit(type, id, detail, text)
      let draining = false

      function drained<T>(result: T): T {
        if (draining) return result
        draining = true
        try {
          run.drain(listener)
        } finally {
          draining = false
        }
        return result
      }

      return {
        feed: (type, id, detail, text) => drained(run.feed(type, id, detail, text, match)),
        nextReply: () => drained(run.nextReply(match)),
        check: (cpuMs) => drained(run.check(cpuMs)),
        textCap: (type) => run.textCap(type),
        free: () => run.free(),
      }
    },
  }
}
