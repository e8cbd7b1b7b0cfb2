// A run or a gate in the WebAssembly core: its pointer, what it has emitted, and what follows a trap.
import type { CompiledCatalog, PatternMatcher } from './core.js'
import {
  type CoreExports,
  type CoreInstance,
  type Emitted,
  OutOfCoreMemory,
  type Visitor,
} from './wasm-instance.js'

export interface WasmCatalog extends CompiledCatalog {
  readonly description: string
  instance: CoreInstance
  pointer: number
}

/** A run that waits for a late reply is never freed if none comes. */
const abandoned = new FinalizationRegistry<{ catalog: WasmCatalog; close(): void }>(({ close }) => close())

function closer(instance: CoreInstance, kind: 'run' | 'gate', pointer: number): () => void {
  return () => void (instance.failure ?? instance.exports[`close_${kind}`](pointer))
}

export abstract class WasmHandle {
  protected readonly instance: CoreInstance
  protected readonly visitor: Visitor
  /** 0 once freed. */
  protected pointer: number
  /** The JSON of an `EngineError`, once the core has trapped. */
  protected failure: string | undefined
  private isFlushing = false

  constructor(
    private readonly kind: 'run' | 'gate',
    catalog: WasmCatalog,
    settings: Float64Array,
    match: PatternMatcher,
  ) {
    const { instance } = catalog
    this.instance = instance
    this.visitor = { match, emitted: [] }
    this.pointer = instance.enter(this.visitor, (core) => {
      const bytes = new Uint8Array(settings.buffer, settings.byteOffset, settings.byteLength)
      const values = instance.heap.writeBytes(bytes)
      const opened = core[`open_${kind}`](catalog.pointer, values.pointer)
      core.release(values.pointer)
      return opened
    })
    if (this.pointer === 0) throw new OutOfCoreMemory()
    // The registry also keeps the catalog, which must outlive this.
    abandoned.register(this, { catalog, close: closer(instance, kind, this.pointer) }, this)
  }

  free(): void {
    this.guarded((core) => core[`close_${this.kind}`](this.pointer))
    abandoned.unregister(this)
    this.pointer = 0
    this.visitor.emitted.length = 0
  }

  /** What the core would have said last, had it not trapped. */
  protected abstract lastWord(error: string): Emitted

  protected abstract deliver(emitted: Emitted): void

  protected guarded<T>(work: (core: CoreExports) => T): T | undefined {
    if (this.pointer === 0 || this.failure) return undefined
    try {
      return this.instance.enter(this.visitor, work)
    } catch (cause) {
      const message = `The code mode core failed: ${(cause as Error).message}`
      this.failure = JSON.stringify({ name: 'EngineError', message })
      this.visitor.emitted.push(this.lastWord(this.failure))
      return undefined
    }
  }

  protected flush(): void {
    if (this.isFlushing) return
    this.isFlushing = true
    try {
      for (const emitted of this.visitor.emitted) this.deliver(emitted)
    } finally {
      this.visitor.emitted.length = 0
      this.isFlushing = false
    }
  }
}
