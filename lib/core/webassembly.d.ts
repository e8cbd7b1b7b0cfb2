// The part of the WebAssembly API that we use. TypeScript declares it only together with the whole DOM.
declare namespace WebAssembly {
  type Imports = Record<string, Record<string, unknown>>
  type Exports = Record<string, unknown>

  class Module {
    constructor(bytes: Uint8Array)
    private readonly brand: never
  }

  class Instance {
    constructor(module: Module, imports: Imports)
    readonly exports: Exports
  }

  class Memory {
    constructor(pages: { initial: number; maximum: number })
    readonly buffer: ArrayBuffer
  }

  class Table {
    get(index: number): unknown
    set(index: number, value: unknown): void
    /** Returns the previous length. */
    grow(entries: number): number
  }

  function compile(bytes: Uint8Array): Promise<Module>
}
