import type { CompiledCatalog, Core, CoreGate, CoreRun, PatternMatcher, RunListener } from './core.js'
import type { FrameSink } from './frames.js'
import { CoreInstance } from './wasm-instance.js'
import { WasmGate } from './wasm-gate.js'
import type { WasmCatalog } from './wasm-handle.js'
import { openWasmRun } from './wasm-run.js'
import { matchPattern } from './patterns.js'

/** The core on a compiled module. After a trap it starts over with a new instance. */
export class WasmCore implements Core {
  private current: CoreInstance
  private readonly collected = new FinalizationRegistry<{ instance: CoreInstance; pointer: number }>(
    ({ instance, pointer }) => {
      if (!instance.failure) instance.exports.catalog_free(pointer)
    },
  )

  constructor(private readonly module: WebAssembly.Module) {
    this.current = new CoreInstance(module)
  }

  /** WebAssembly memory never shrinks, so this is the most that has been in use at once. */
  get memoryBytes(): number {
    return this.current.heap.bytes.length
  }

  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog {
    const catalog: WasmCatalog = { description, instance: this.current, pointer: 0 }
    this.compile(catalog, match)
    return catalog
  }

  openRun(catalog: CompiledCatalog, settings: Float64Array, listener: RunListener): CoreRun {
    return openWasmRun(this.usable(catalog), settings, listener)
  }

  openGate(
    catalog: CompiledCatalog,
    settings: Float64Array,
    emit: FrameSink,
    match: PatternMatcher,
  ): CoreGate {
    return new WasmGate(this.usable(catalog), settings, emit, match)
  }

  describeJournal(journal: string, wholeAttempt: number): string {
    return this.soundInstance().describeJournal(journal, wholeAttempt)
  }

  verdictChunk(...verdict: Parameters<Core['verdictChunk']>): string {
    return this.soundInstance().verdictChunk(...verdict)
  }

  messageChunk(kind: number, atMs: number, name: string, json: string): string {
    return this.soundInstance().messageChunk(kind, atMs, name, json)
  }

  private soundInstance(): CoreInstance {
    if (this.current.failure) this.current = new CoreInstance(this.module)
    return this.current
  }

  private usable(compiled: CompiledCatalog): WasmCatalog {
    const catalog = compiled as WasmCatalog
    if (catalog.instance.failure) this.compile(catalog, matchPattern)
    return catalog
  }

  private compile(catalog: WasmCatalog, match: PatternMatcher): void {
    const instance = this.soundInstance()
    const pointer = instance.newCatalog(catalog.description, match)
    Object.assign(catalog, { instance, pointer })
    this.collected.register(catalog, { instance, pointer })
  }
}
