// The core in the addon, for runs and gates on this thread.
import type { Addon, FrameListener } from './addon.js'
import type { Core } from './core.js'

export function nativeCore(addon: Addon): Core {
  return {
    compileCatalog: (description, match) => addon.compileCatalog(description, match),
    openRun(catalog, settings, listener) {
      const run = new addon.HostedRun(catalog, settings, listener)
      run.listener = listener
      return run
    },
    openGate(catalog, settings, emit, match) {
      const gate = new addon.HostedGate(catalog, settings)
      const listener: FrameListener = (_run, type, id, detail, text) => emit(type, id, detail, text)
      return {
        feed: (type, id, detail, text) => gate.feed(type, id, detail, text, listener, match),
        nextEvent: () => gate.nextEvent(listener, match),
        check: (cpuMs) => gate.check(cpuMs, listener),
        textCap: (type) => gate.textCap(type),
        free: () => gate.free(),
      }
    },
    verdictChunk: (...verdict) => addon.verdictChunk(...verdict),
    describeJournal: (journal, wholeAttempt) => addon.describeJournal(journal, wholeAttempt),
    messageChunk: (kind, atMs, name, json) => addon.messageChunk(kind, atMs, name, json),
  }
}
