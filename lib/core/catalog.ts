import type { CompiledCatalog, Core } from './core.js'
import { matchPattern } from './patterns.js'

/** One entry of the description that csrc/catalog/catalog.h reads. */
export interface CatalogTool {
  id: string
  /** Of its function in the program. */
  name: string
  input?: unknown
  /** Only when the core is to check replies. */
  output?: unknown
  hasOwnValidator?: boolean
  /** Calls that share a non-zero lane run one at a time within a run. */
  lane?: number
}

let catalogCount = 0

/** A code mode's allowlist. It never changes, so each core compiles it once. */
export class Catalog {
  /** Names it to a helper or worker that has compiled it before. */
  readonly key = ++catalogCount
  readonly description: string
  private readonly compiled = new Map<Core, CompiledCatalog>()

  constructor(readonly tools: readonly CatalogTool[]) {
    this.description = JSON.stringify(tools)
  }

  /** Throws when a schema is broken, naming the tool. */
  compiledBy(core: Core): CompiledCatalog {
    let compiled = this.compiled.get(core)
    if (!compiled) {
      compiled = core.compileCatalog(this.description, matchPattern)
      this.compiled.set(core, compiled)
    }
    return compiled
  }
}
