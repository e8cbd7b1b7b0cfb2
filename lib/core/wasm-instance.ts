// One instance of the core's WebAssembly module. csrc/wasm/exports.c is the other side.
import { Match, type PatternMatcher } from './core.js'
import type { Frame } from './frames.js'
import { WasmHeap } from './wasm-heap.js'

/** It also has the functions of csrc/run/run.h, under their own names. */
export interface CoreExports {
  memory: WebAssembly.Memory
  _initialize(): void
  allocate(size: number): number
  release(block: number): void
  catalog_new(description: number, length: number): number
  catalog_free(catalog: number): void
  open_run(catalog: number, settings: number): number
  close_run(run: number): void
  text_slot(slot: number, text: number, length: number): number
  describe(journal: number, length: number, wholeAttempt: number): number
  verdict_chunk(
    text: number,
    length: number,
    isUndo: number,
    attempt: number,
    call: number,
    effect: number,
  ): number
  message_chunk(texts: number, length: number, kind: number, atMs: number): number
  open_gate(catalog: number, settings: number): number
  close_gate(gate: number): void
  feed(gate: number, type: number, id: number, detail: number, text: number, length: number): void
  next_event(gate: number): number
  check(gate: number, cpuMs: number): number
  text_cap(gate: number, type: number): number
}

/** A frame, or a run's notice. */
export interface Emitted extends Frame {
  extra: number
}

/** For whom the core is working during one call into it. */
export interface Visitor {
  match: PatternMatcher
  emitted: Emitted[]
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
  private visitor: Visitor = { match: () => Match.STOPPED, emitted: [] }
  private complaint: string | undefined

  constructor(module: WebAssembly.Module) {
    const host = {
      now_ms: () => performance.now(),
      emit: (type: number, id: number, detail: number, extra: number, text: number, length: number) => {
        this.visitor.emitted.push({
          type,
          id: id >>> 0,
          detail: detail >>> 0,
          extra: extra >>> 0,
          text: this.heap.read(text, length),
        })
      },
      complain: (text: number, length: number) => {
        this.complaint = this.heap.read(text, length)
      },
      match: (pattern: number, patternLength: number, subject: number, subjectLength: number) =>
        this.visitor.match(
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
  enter<T>(visitor: Visitor, work: (exports: CoreExports) => T): T {
    if (this.failure) throw this.failure
    const outer = this.visitor
    this.visitor = visitor
    try {
      return work(this.exports)
    } catch (error) {
      if (!(error instanceof OutOfCoreMemory)) this.failure = error as Error
      throw error
    } finally {
      this.visitor = outer
    }
  }

  describeJournal(journal: string, wholeAttempt: number): string {
    return this.textFrom(journal, (core, pointer, length) => core.describe(pointer, length, wholeAttempt))
  }

  verdictChunk(isUndo: boolean, attempt: number, call: number, effect: number, json: string): string {
    return this.textFrom(json, (core, pointer, length) =>
      core.verdict_chunk(pointer, length, Number(isUndo), attempt, call, effect),
    )
  }

  messageChunk(kind: number, atMs: number, name: string, json: string): string {
    return this.textFrom(`${name}\n${json}`, (core, pointer, length) =>
      core.message_chunk(pointer, length, kind, atMs),
    )
  }

  /** For a function that takes one text, and emits another unless it runs out of memory. */
  private textFrom(
    given: string,
    emit: (core: CoreExports, pointer: number, length: number) => number,
  ): string {
    const visitor: Visitor = { match: () => Match.STOPPED, emitted: [] }
    const isEmitted = this.enter(visitor, (core) => {
      const text = this.heap.write(given)
      const answer = emit(core, text.pointer, text.length)
      core.release(text.pointer)
      return answer
    })
    if (!isEmitted) throw new OutOfCoreMemory()
    return visitor.emitted[0]!.text
  }

  /** Throws the core's message when a tool or a schema is broken. */
  newCatalog(description: string, match: PatternMatcher): number {
    this.complaint = undefined
    const catalog = this.enter({ match, emitted: [] }, (core) => {
      const text = this.heap.write(description)
      const pointer = core.catalog_new(text.pointer, text.length)
      core.release(text.pointer)
      return pointer
    })
    if (catalog !== 0) return catalog
    throw this.complaint === undefined ? new OutOfCoreMemory() : new Error(this.complaint)
  }
}
