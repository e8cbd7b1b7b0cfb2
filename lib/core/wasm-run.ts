// Calls the functions of csrc/run/run.h in WebAssembly, where a `cm_text` is passed and returned by its address.
import { FIRST_NOTICE, Notice, RUN_FUNCTIONS } from './constants.js'
import type { CoreRun, RunListener } from './core.js'
import { matchPattern } from './patterns.js'
import { type WasmCatalog, WasmHandle } from './wasm-handle.js'
import type { CoreExports, Emitted } from './wasm-instance.js'

type Argument = number | boolean | string

class WasmRun extends WasmHandle {
  constructor(
    catalog: WasmCatalog,
    settings: Float64Array,
    private readonly listener: RunListener,
  ) {
    super('run', catalog, settings, matchPattern)
  }

  call(symbol: string, givesText: boolean, args: Argument[]): number | string {
    const answer = this.guarded((core) => this.cross(core, symbol, givesText, args))
    this.flush()
    if (this.failure && symbol === RUN_FUNCTIONS.outcome[0])
      return `{"success":false,"logs":[],"error":${this.failure}}`
    return answer ?? (givesText ? '' : 0)
  }

  protected lastWord(error: string): Emitted {
    return { type: FIRST_NOTICE + Notice.ENDED, id: 0, detail: 0, extra: 0, text: error }
  }

  protected deliver({ extra, type, id, detail, text }: Emitted): void {
    this.listener(extra, type, id, detail, text)
  }

  private cross(core: CoreExports, symbol: string, givesText: boolean, args: Argument[]): number | string {
    const { heap } = this.instance
    const blocks: number[] = []
    const copyIn = (text: string): number => {
      const { pointer, length } = heap.write(text)
      blocks.push(pointer)
      return core.text_slot(blocks.length, pointer, length)
    }
    try {
      const words = args.map((each) => (typeof each === 'string' ? copyIn(each) : Number(each)))
      const target = (core as unknown as Record<string, (...words: number[]) => number>)[symbol]!
      if (!givesText) return target(this.pointer, ...words)
      const answer = core.text_slot(0, 0, 0)
      target(answer, this.pointer, ...words)
      const [pointer, length] = new Uint32Array(heap.bytes.buffer, answer >>> 0, 2)
      return heap.read(pointer!, length!)
    } finally {
      for (const block of blocks) core.release(block)
    }
  }
}

for (const [name, [symbol, result]] of Object.entries(RUN_FUNCTIONS)) {
  Object.defineProperty(WasmRun.prototype, name, {
    value(this: WasmRun, ...args: Argument[]) {
      return this.call(symbol, result === 'string', args)
    },
  })
}

export function openWasmRun(catalog: WasmCatalog, settings: Float64Array, listener: RunListener): CoreRun {
  return new WasmRun(catalog, settings, listener) as unknown as CoreRun
}
