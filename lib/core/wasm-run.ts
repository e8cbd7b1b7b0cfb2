import type { CompiledCatalog, CoreRun, PatternMatcher } from './core.js'
import { type Frame, type FrameSink, FrameType, sendCapped, Stop } from './frames.js'
import { type Caller, type CoreInstance, OutOfCoreMemory } from './wasm-instance.js'

export interface WasmCatalog extends CompiledCatalog {
  readonly description: string
  instance: CoreInstance
  pointer: number
}

/** A run in the WebAssembly core. If the core traps, the run ends with an `EngineError`. */
export class WasmRun implements CoreRun {
  private readonly instance: CoreInstance
  private readonly caller: Caller
  /** 0 once freed. */
  private pointer: number
  private done = false

  /** Holds on to `catalog`, which must outlive it. */
  constructor(
    readonly catalog: WasmCatalog,
    settings: Float64Array,
    private readonly emit: FrameSink,
    match: PatternMatcher,
  ) {
    this.instance = catalog.instance
    this.caller = { match, frames: [] }
    this.pointer = this.instance.enter(this.caller, (core) => {
      const bytes = new Uint8Array(settings.buffer, settings.byteOffset, settings.byteLength)
      const values = this.instance.heap.writeBytes(bytes)
      const run = core.run_new(catalog.pointer, values.pointer)
      core.release(values.pointer)
      return run
    })
    if (this.pointer === 0) throw new OutOfCoreMemory()
  }

  readonly feed: FrameSink = (type, id, detail, text) => {
    if (detail === 0) sendCapped(this.copyIn, this.textCap(type), type, id, text)
    else this.copyIn(type, id, detail, text)
    this.flush()
  }

  nextReply(): Frame | undefined {
    const reply = this.guarded((core) => core.run_next_reply(this.pointer))
      ? this.caller.frames.pop()
      : undefined
    this.flush()
    return reply
  }

  check(cpuMs: number): number {
    const waitMs = this.guarded((core) => core.run_check(this.pointer, cpuMs)) ?? Infinity
    this.flush()
    return waitMs
  }

  textCap(type: number): number {
    return this.guarded((core) => core.run_text_cap(this.pointer, type)) ?? 0
  }

  free(): void {
    this.guarded((core) => core.run_free(this.pointer))
    this.pointer = 0
    this.caller.frames.length = 0
  }

  private readonly copyIn: FrameSink = (type, id, detail, text) => {
    this.guarded((core) => {
      const copy = this.instance.heap.write(text)
      core.run_feed(this.pointer, type, id, detail, copy.pointer, copy.length)
      core.release(copy.pointer)
    })
  }

  private guarded<T>(work: (core: CoreInstance['exports']) => T): T | undefined {
    if (this.pointer === 0) return undefined
    try {
      return this.instance.enter(this.caller, work)
    } catch (cause) {
      const error = { name: 'EngineError', message: `The code mode core failed: ${(cause as Error).message}` }
      const text = JSON.stringify({ success: false, logs: [], error })
      this.caller.frames.push({ type: FrameType.DONE, id: 0, detail: Stop.ENGINE, text })
      return undefined
    }
  }

  private flush(): void {
    for (let frame; !this.done && (frame = this.caller.frames.shift());) {
      this.done = frame.type === FrameType.DONE
      this.emit(frame.type, frame.id, frame.detail, frame.text)
    }
  }
}
