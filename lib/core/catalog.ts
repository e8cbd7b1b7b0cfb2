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
  /** Otherwise, what the tool declares. */
  shownOutput?: unknown
  hasOwnValidator?: boolean
  /** Calls that share a non-zero lane run one at a time within a run. */
  lane?: number
  /** As `labelText` gives them. */
  labels?: string
  write?: boolean
  idempotent?: boolean
  /** The host can say which of its writes are the same. */
  hasIdentity?: boolean
  /** It is ours, and its function takes any number of arguments, which arrive as an array. */
  builtin?: boolean
  /** Its function has `raw`. */
  raw?: boolean
  /** Its function has `all`, whose calls are raw ones. */
  paged?: boolean
  /** A reply that breaks its schema arrives, with a warning. */
  lenient?: boolean
}

/** Every name that the core takes in a call. */
export function callableNames(tools: readonly CatalogTool[]): string[] {
  return tools.flatMap(({ name, raw, paged }) => [
    name,
    ...(raw ? [`${name}.raw`] : []),
    ...(paged ? [`${name}.all`] : []),
  ])
}

let catalogCount = 0

/** A code mode's allowlist. It never changes, so each core compiles it once. */
export class Catalog {
  /** Names it to a helper or worker that has compiled it before. */
  readonly key = ++catalogCount
  readonly description: string
  readonly builtinNames: readonly string[]
  private readonly compiled = new Map<Core, CompiledCatalog>()

  constructor(readonly tools: readonly CatalogTool[]) {
    this.description = JSON.stringify(tools)
    this.builtinNames = tools.filter((tool) => tool.builtin).map((tool) => tool.name)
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
