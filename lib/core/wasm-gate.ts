import type { CoreGate, PatternMatcher } from './core.js'
import { type Frame, type FrameSink, FrameType, sendCapped, Stop } from './frames.js'
import { type WasmCatalog, WasmHandle } from './wasm-handle.js'
import type { Emitted } from './wasm-instance.js'

export class WasmGate extends WasmHandle implements CoreGate {
  constructor(
    catalog: WasmCatalog,
    settings: Float64Array,
    private readonly emit: FrameSink,
    match: PatternMatcher,
  ) {
    super('gate', catalog, settings, match)
  }

  feed(type: number, id: number, detail: number, text: string): void {
    sendCapped(this.copyIn, this.textCap(type), type, id, detail, text)
    this.flush()
  }

  nextEvent(): Frame | undefined {
    const event = this.guarded((core) => core.next_event(this.pointer))
      ? this.visitor.emitted.pop()
      : undefined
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

  protected lastWord(error: string): Emitted {
    return { type: FrameType.GATE_FAILURE, id: 0, detail: Stop.ENGINE, extra: 0, text: error }
  }

  protected deliver({ type, id, detail, text }: Emitted): void {
    this.emit(type, id, detail, text)
  }

  private readonly copyIn: FrameSink = (type, id, detail, text) =>
    this.guarded((core) => {
      const copy = this.instance.heap.write(text)
      core.feed(this.pointer, type, id, detail, copy.pointer, copy.length)
      core.release(copy.pointer)
    })
}
