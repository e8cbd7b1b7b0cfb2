// One instance of the core's WebAssembly module. csrc/wasm/exports.c is the other side.
import { Match, type PatternMatcher } from './core.js'
import type { Frame } from './frames.js'
import { WasmHeap } from './wasm-heap.js'

interface CoreExports {
  memory: WebAssembly.Memory
  _initialize(): void
  allocate(size: number): number
  release(block: number): void
  catalog_new(description: number, length: number): number
  catalog_free(catalog: number): void
  open(isGate: boolean, catalog: number, settings: number): number
  close(core: number): void
  feed(core: number, type: number, id: number, detail: number, text: number, length: number): number
  next_event(gate: number): number
  check(gate: number, cpuMs: number): number
  text_cap(core: number, type: number): number
}

/** For whom the core is working during one call into it. */
export interface Caller {
  match: PatternMatcher
  /** Collects what the core emits. */
  frames: Frame[]
}

export class OutOfCoreMemory extends Error {
  constructor() {
    super('The code mode core ran out of memory')
  }
}

const WASI_BAD_DESCRIPTOR = 8

export class CoreInstance {
  readonly exports: CoreExports
  readonly heap: WasmHeap
  /** Set by a trap, which leaves the stack and the heap in an unknown state. */
  failure: Error | undefined
  private caller: Caller = { match: () => Match.STOPPED, frames: [] }
  private complaint: string | undefined

  constructor(module: WebAssembly.Module) {
    const host = {
      now_ms: () => performance.now(),
      emit: (type: number, id: number, detail: number, text: number, length: number) => {
        this.caller.frames.push({
          type,
          id: id >>> 0,
          detail: detail >>> 0,
          text: this.heap.read(text, length),
        })
      },
      complain: (text: number, length: number) => {
        this.complaint = this.heap.read(text, length)
      },
      match: (pattern: number, patternLength: number, subject: number, subjectLength: number) =>
        this.caller.match(
          this.heap.read(pattern, patternLength),
          subject === 0 ? undefined : this.heap.read(subject, subjectLength),
        ),
    }
    // The C library links its streams in for snprintf's sake, and never uses them.
    const refuse = () => WASI_BAD_DESCRIPTOR
    const wasi_snapshot_preview1 = { fd_close: refuse, fd_seek: refuse, fd_write: refuse }
    const { exports } = new WebAssembly.Instance(module, { host, wasi_snapshot_preview1 })
    this.exports = exports as unknown as CoreExports
    this.exports._initialize()
    this.heap = new WasmHeap(this.exports.memory, (size) => {
      const block = this.exports.allocate(size)
      if (block === 0) throw new OutOfCoreMemory()
      return block
    })
  }

  /** Every call into the core goes through here, so that none follows a trap. */
  enter<T>(caller: Caller, work: (exports: CoreExports) => T): T {
    if (this.failure) throw this.failure
    const outer = this.caller
    this.caller = caller
    try {
      return work(this.exports)
    } catch (error) {
      if (!(error instanceof OutOfCoreMemory)) this.failure = error as Error
      throw error
    } finally {
      this.caller = outer
    }
  }

  /** Throws the core's message when a tool or a schema is broken. */
  newCatalog(description: string, match: PatternMatcher): number {
    this.complaint = undefined
    const catalog = this.enter({ match, frames: [] }, (core) => {
      const text = this.heap.write(description)
      const pointer = core.catalog_new(text.pointer, text.length)
      core.release(text.pointer)
      return pointer
    })
    if (catalog !== 0) return catalog
    throw this.complaint === undefined ? new OutOfCoreMemory() : new Error(this.complaint)
  }
}
