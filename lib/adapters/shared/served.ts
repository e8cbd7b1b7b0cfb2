// What an MCP server needs of a code mode beyond its public face.
import type { TypeVerdict } from '../../checks/type-check.js'

/** In the context of `execute`: the program has `searchTools` and `describeTools`, whatever the `discovery`. */
export const WITH_SEARCH: unique symbol = Symbol.for('codemode-isolate.with-search')

/** On a code mode: its `Served`. */
export const SERVED: unique symbol = Symbol.for('codemode-isolate.served')

export interface Served {
  /** Of the tools' functions. */
  names: readonly string[]
  /** On someone else's transport the search functions are `external_…` ones, with one argument. */
  isForeign: boolean
  /** The type check alone, whatever the config says. Rejects when it cannot be made. */
  checkTypes(program: string, signal: AbortSignal): Promise<TypeVerdict>
}
