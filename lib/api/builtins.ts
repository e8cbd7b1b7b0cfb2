// Makes our own functions members of a catalog.
import { isObject } from '../base/objects.js'
import type { CatalogTool } from '../core/catalog.js'
import type { FoundTool, SearchBuiltin } from '../prompt/search/index.js'
import type { Member } from '../run/plan.js'
import type { Builtin } from '../tools/builtin.js'
import { coreCheck } from '../tools/core-check.js'
import { invalidArguments } from '../tools/validation.js'

/** Models also pass a bare limit, a single name, or the object that the top-level search tool takes. */
const GATHER_FOR_SEARCH: Record<string, Builtin['gather']> = {
  searchTools: (query, options) => ({
    ...(isObject(options) ? options : options !== undefined && { limit: options }),
    ...(isObject(query) ? query : query !== undefined && { query }),
  }),
  describeTools: (names) =>
    isObject(names) && 'names' in names ? names : { names: typeof names === 'string' ? [names] : names },
}

/** Adds what a conversation has learned of the tools. */
export type Annotate = (found: FoundTool[], conversation: string | undefined) => Promise<FoundTool[]>

export interface AnnotatedSearch extends SearchBuiltin {
  run(input: unknown, conversation?: string): Promise<FoundTool[]>
}

export function annotated(search: SearchBuiltin, annotate: Annotate | undefined): AnnotatedSearch {
  if (!annotate) return search
  return { ...search, run: async (input, conversation) => annotate(await search.run(input), conversation) }
}

export function searchBuiltin(search: AnnotatedSearch): Builtin {
  const run: Builtin['run'] = (input, scope) => search.run(input, scope.conversation)
  return { ...search, run, gather: GATHER_FOR_SEARCH[search.name]! }
}

export function builtinMember({ name, input, gather, run }: Builtin): Member {
  const problemWith = coreCheck(name, input)
  function parse(args: unknown): unknown {
    const problem = problemWith(args)
    if (problem !== undefined) throw invalidArguments(name, problem)
    return args
  }
  return {
    id: name,
    readArguments: (list) =>
      Array.isArray(list) ? gather(...(list.slice(0, gather.length) as unknown[])) : gather(list),
    tool: { hasOwnValidator: false, mayNeedApproval: false, parse, execute: run },
  }
}

/** The core takes some calls of `saveValue` for writes, and saving a value again is harmless. */
export function builtinEntry({ name }: Builtin): CatalogTool {
  return { id: name, name, builtin: true, idempotent: true }
}
