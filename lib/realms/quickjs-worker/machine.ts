// QuickJS as a WebAssembly instance: a capped memory that can be put back to how it was before any program ran.
import emscriptenModule from '@jitl/quickjs-wasmfile-release-sync/emscripten-module'
import { WasmHeap } from '../../core/wasm-heap.js'
import type { EngineModules, EngineOptions } from './messages.js'
import * as layout from './layout.js'

/** The address of a JSValue on the heap. */
export type Value = number

/** The C functions of quickjs-emscripten that we call. Those that return a `Value` give 0 when memory is full. */
export interface QuickJsApi {
  _malloc(size: number): number
  _free(block: number): void
  _QTS_NewRuntime(): number
  _QTS_NewContext(runtime: number, intrinsics: number): number
  _QTS_RuntimeSetMaxStackSize(runtime: number, bytes: number): void
  _QTS_RuntimeEnableInterruptHandler(runtime: number): void
  _QTS_IsJobPending(runtime: number): number
  _QTS_ExecutePendingJob(runtime: number, maxJobs: number, lastContext: number): Value
  _QTS_Eval(context: number, code: number, length: number, file: number, detect: number, flags: number): Value
  _QTS_Call(context: number, callee: Value, receiver: Value, count: number, args: number): Value
  _QTS_ResolveException(context: number, value: Value): Value
  _QTS_GetUndefined(): Value
  _QTS_GetTrue(): Value
  _QTS_GetFalse(): Value
  _QTS_NewObject(context: number): Value
  _QTS_NewFloat64(context: number, value: number): Value
  _QTS_NewString(context: number, text: number): Value
  _QTS_NewFunction(context: number, name: number, length: number, constructs: number, id: number): Value
  _QTS_GetFloat64(context: number, value: Value): number
  _QTS_GetString(context: number, value: Value): number
  _QTS_GetProp(context: number, object: Value, key: Value): Value
  _QTS_SetProp(context: number, object: Value, key: Value, value: Value): void
  _QTS_DupValuePointer(context: number, value: Value): Value
  _QTS_FreeValuePointer(context: number, value: Value): void
  _QTS_FreeCString(context: number, text: number): void
  callbacks: {
    callFunction(_: unknown, context: number, receiver: Value, count: number, args: Value, id: number): Value
    shouldInterrupt(): number
    freeHostRef(): void
  }
}

// Its declarations are written for CommonJS.
const loadEmscripten = emscriptenModule as unknown as (options: object) => Promise<QuickJsApi>

/** Thrown through QuickJS's frames, so that no `catch` or `finally` of the program sees it. */
export class MemoryExhausted extends Error {}

const PAGE_BYTES = 65_536
/** QuickJS checks its stack only now and then, and has to build the error beyond the limit. */
const STACK_MARGIN_BYTES = 128 * 1024
/** For installing the guest runtime, however little a program is given. */
const BOOT_STACK_BYTES = 256 * 1024

const stackRoom = ({ maxStackSizeBytes }: EngineOptions): number =>
  Math.max(maxStackSizeBytes, BOOT_STACK_BYTES) + STACK_MARGIN_BYTES

const wholePages = (bytes: number): number => Math.ceil(bytes / PAGE_BYTES)

function exhausted(): never {
  throw new MemoryExhausted()
}

/** Its memory holds static data, then the stack, then the heap. */
export class Machine {
  readonly heap: WasmHeap
  readonly runtime: number
  readonly context: number
  /** A promise was rejected with no handler, or has gained one. Both values are borrowed. */
  onRejection: (promise: bigint, reason: bigint, handled: boolean) => void = () => {}
  private view: DataView
  private saved: { statics: Uint8Array; heap: Uint8Array } | undefined

  static async start(modules: EngineModules, options: EngineOptions): Promise<Machine> {
    const stackEnd = layout.STATIC_END + stackRoom(options)
    // A small heap still gets no more than its limit: the stack takes up the rest of the smallest memory.
    const heapStart =
      wholePages(Math.max(stackEnd, layout.MIN_MEMORY_BYTES - options.memoryBytes)) * PAGE_BYTES
    const memory = new WebAssembly.Memory({
      initial: wholePages(Math.max(layout.MIN_MEMORY_BYTES, heapStart + PAGE_BYTES)),
      maximum: wholePages(Math.min(heapStart + options.memoryBytes, layout.MAX_MEMORY_BYTES)),
    })
    let exports: WebAssembly.Exports = {}
    const api = await loadEmscripten({
      wasmMemory: memory,
      printErr() {}, // An abort also throws, and the run reports that.
      instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) {
        const instance = new WebAssembly.Instance(modules.quickjs, imports)
        new DataView(memory.buffer).setUint32(layout.BREAK_ADDRESS, heapStart, true)
        exports = instance.exports
        ;(exports[layout.SET_STACK_POINTER] as (address: number) => void)(heapStart)
        done(instance)
        return exports
      },
    })
    return new Machine(api, exports, memory, heapStart, options, modules.hooks)
  }

  private constructor(
    readonly api: QuickJsApi,
    private readonly exports: WebAssembly.Exports,
    private readonly memory: WebAssembly.Memory,
    private readonly heapStart: number,
    private readonly options: EngineOptions,
    hooks: WebAssembly.Module,
  ) {
    this.view = new DataView(memory.buffer)
    this.heap = new WasmHeap(memory, (size) => this.allocate(size))
    this.runtime = api._QTS_NewRuntime()
    this.limitStack(BOOT_STACK_BYTES)
    this.installHooks(hooks)
    this.context = api._QTS_NewContext(this.runtime, 0)
  }

  /** Valid until the next allocation. */
  get words(): DataView {
    if (this.view.buffer !== this.heap.bytes.buffer) this.view = new DataView(this.memory.buffer)
    return this.view
  }

  /** The most that the heap has held since `restore`. */
  get heapBytes(): number {
    return this.words.getUint32(layout.BREAK_ADDRESS, true) - this.heapStart
  }

  /** Still as it was, if an exception unwound QuickJS. */
  get stackBytes(): number {
    return this.heapStart - (this.exports[layout.GET_STACK_POINTER] as () => number)()
  }

  allocate(size: number): number {
    return this.api._malloc(size) || exhausted()
  }

  limitStack(bytes: number): void {
    this.api._QTS_RuntimeSetMaxStackSize(this.runtime, bytes)
  }

  save(): void {
    const { bytes } = this.heap
    this.saved = {
      statics: bytes.slice(0, layout.STATIC_END),
      heap: bytes.slice(this.heapStart, this.heapStart + this.heapBytes),
    }
  }

  /** Goes back to what `save` saw, from any state, a trap included. No byte of what ran since is left. */
  restore(): void {
    if (!this.saved) return
    const { bytes } = this.heap
    bytes.fill(0, this.heapStart - stackRoom(this.options), this.heapStart)
    bytes.fill(0, this.heapStart + this.saved.heap.length, this.heapStart + this.heapBytes)
    bytes.set(this.saved.statics)
    bytes.set(this.saved.heap, this.heapStart)
    ;(this.exports[layout.SET_STACK_POINTER] as (address: number) => void)(this.heapStart)
  }

  /** See csrc/wasm/quickjs_hooks.c. */
  private installHooks(module: WebAssembly.Module): void {
    const table = this.exports[layout.TABLE_EXPORT] as WebAssembly.Table
    const current = (field: number) => table.get(this.words.getUint32(this.runtime + field, true))
    const host = {
      allocate: current(layout.RUNTIME.allocate),
      release: current(layout.RUNTIME.release),
      resize: current(layout.RUNTIME.resize),
      exhausted,
      rejection: (promise: bigint, reason: bigint, handled: number) =>
        this.onRejection(promise, reason, handled !== 0),
    }
    const hooks = new WebAssembly.Instance(module, { host, env: { memory: this.memory } }).exports
    for (const [name, field] of Object.entries(layout.RUNTIME)) {
      const index = table.grow(1)
      table.set(index, hooks[name])
      this.words.setUint32(this.runtime + field, index, true)
    }
  }
}
