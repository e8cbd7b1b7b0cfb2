import type { CompiledCatalog, CoreGate, PatternMatcher } from './core.js'
import { type Frame, type FrameSink, FrameType, sendCapped, Start, Stop } from './frames.js'
import { matchPattern } from './patterns.js'
import { type Caller, type CoreInstance, OutOfCoreMemory } from './wasm-instance.js'

export interface WasmCatalog extends CompiledCatalog {
  readonly description: string
  instance: CoreInstance
  pointer: number
}

/** A run that waits for a late reply is never freed if none comes. */
const abandoned = new FinalizationRegistry<{ instance: CoreInstance; pointer: number; catalog: WasmCatalog }>(
  ({ instance, pointer }) => {
    if (!instance.failure) instance.exports.close(pointer)
  },
)

/** A run, or with `match` a gate, in the WebAssembly core. If the core traps, it ends with an `EngineError`. */
export class WasmHosted implements CoreGate {
  private readonly instance: CoreInstance
  private readonly caller: Caller
  private readonly isGate: boolean
  /** 0 once freed. */
  private pointer: number
  private failed = false
  private flushing = false

  constructor(
    catalog: WasmCatalog,
    settings: Float64Array,
    private readonly emit: FrameSink,
    match?: PatternMatcher,
  ) {
    const { instance } = catalog
    this.instance = instance
    this.isGate = match !== undefined
    this.caller = { match: match ?? matchPattern, frames: [] }
    this.pointer = instance.enter(this.caller, (core) => {
      const bytes = new Uint8Array(settings.buffer, settings.byteOffset, settings.byteLength)
      const values = instance.heap.writeBytes(bytes)
      const opened = core.open(this.isGate, catalog.pointer, values.pointer)
      core.release(values.pointer)
      return opened
    })
    if (this.pointer === 0) throw new OutOfCoreMemory()
    // The registry also keeps the catalog, which must outlive this.
    abandoned.register(this, { instance, pointer: this.pointer, catalog }, this)
  }

  feed(type: number, id: number, detail: number, text: string): number {
    const answer = sendCapped(this.copyIn, this.textCap(type), type, id, detail, text)
    this.flush()
    return answer
  }

  nextEvent(): Frame | undefined {
    const event = this.guarded((core) => core.next_event(this.pointer)) ? this.caller.frames.pop() : undefined
    this.flush()
    return event
  }

  check(cpuMs: number): number {
    const waitMs = this.guarded((core) => core.check(this.pointer, cpuMs)) ?? Infinity
    this.flush()
    return waitMs
  }

  textCap(type: number): number {
    return this.guarded((core) => core.text_cap(this.pointer, type)) ?? 0
  }

  free(): void {
    this.guarded((core) => core.close(this.pointer))
    abandoned.unregister(this)
    this.pointer = 0
    this.caller.frames.length = 0
  }

  private readonly copyIn = (type: number, id: number, detail: number, text: string): number =>
    this.guarded((core) => {
      const copy = this.instance.heap.write(text)
      const answer = core.feed(this.pointer, type, id, detail, copy.pointer, copy.length)
      core.release(copy.pointer)
      return answer
    }) ?? Start.NEVER

  private guarded<T>(work: (core: CoreInstance['exports']) => T): T | undefined {
    if (this.pointer === 0 || this.failed) return undefined
    try {
      return this.instance.enter(this.caller, work)
    } catch (cause) {
      this.failed = true
      const error = { name: 'EngineError', message: `The code mode core failed: ${(cause as Error).message}` }
      this.caller.frames.push({
        type: this.isGate ? FrameType.GATE_FAILURE : FrameType.RUN_DONE,
        id: 0,
        detail: Stop.ENGINE,
        text: JSON.stringify(this.isGate ? error : { success: false, logs: [], error }),
      })
      return undefined
    }
  }

  private flush(): void {
    if (this.flushing) return
    this.flushing = true
    try {
      for (const { type, id, detail, text } of this.caller.frames) this.emit(type, id, detail, text)
    } finally {
      this.caller.frames.length = 0
      this.flushing = false
    }
  }
}
