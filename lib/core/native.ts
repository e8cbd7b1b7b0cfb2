// The core in the addon, for runs and gates on this thread.
import type { Addon, FrameListener } from './addon.js'
import type { CompiledCatalog, Core, CoreGate, PatternMatcher } from './core.js'
import type { FrameSink } from './frames.js'

export function nativeCore(addon: Addon): Core {
  function open(
    catalog: CompiledCatalog,
    settings: Float64Array,
    emit: FrameSink,
    match?: PatternMatcher,
  ): CoreGate {
    const core = new addon.HostedCore(match !== undefined, catalog, settings)
    const listener: FrameListener = (_run, type, id, detail, text) => emit(type, id, detail, text)
    return {
      feed: (type, id, detail, text) => core.feed(type, id, detail, text, listener, match),
      nextEvent: () => core.nextEvent(listener, match),
      check: (cpuMs) => core.check(cpuMs, listener),
      textCap: (type) => core.textCap(type),
      free: () => core.free(),
    }
  }
  return {
    compileCatalog: (description, match) => addon.compileCatalog(description, match),
    openRun: open,
    openGate: open,
  }
}
