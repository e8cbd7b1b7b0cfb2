// Finding tools in a catalog that is too large to show.
import { closest } from 'fastest-levenshtein'
import type { JsonSchema } from '../../base/json-schema.js'
import { describeValue, integerOption, wrongOption } from '../../base/options.js'
import { functionNameOf, readableNameOf } from '../../base/tool-id.js'
import { renderSignature, serverNotes } from '../declarations/index.js'
import type { ShownTool } from '../declarations/shown-tool.js'
import type { Ranking } from './ranking.js'
import { mapInSlices } from './slices.js'

export interface FoundTool {
  /** Of its function in the program. */
  name: string
  description: string
  /** Its declaration, with every named type that it uses. */
  signature: string
}

export interface SearchBuiltin {
  name: 'searchTools' | 'describeTools'
  input: JsonSchema
  run(args: unknown): Promise<FoundTool[]>
}

const DEFAULT_LIMIT = 5
/** A program supplies the text and the search runs on the host's thread, so the work must be bounded. */
const MAX_QUERY_LENGTH = 1000
const MAX_NAME_LENGTH = 200

export class ToolSearch {
  private ranking?: Promise<Ranking>
  private byName?: Map<string, ShownTool>
  private readonly signatures = new Map<ShownTool, string>()

  constructor(private readonly tools: readonly ShownTool[]) {}

  /** Best match first. A blank query lists the catalog from its start. */
  async search(query: string, options: { limit?: number } = {}): Promise<FoundTool[]> {
    if (typeof query !== 'string') throw wrongOption('searchTools', 'the query', 'a string', query)
    const limit = integerOption('searchTools', 'limit', options.limit, { fallback: DEFAULT_LIMIT, min: 1 })
    const text = query.slice(0, MAX_QUERY_LENGTH).trim()
    if (text === '' || text === '*') return mapInSlices(this.tools.slice(0, limit), this.presenter())

    // Late, since most hosts never search.
    const ranking = await (this.ranking ??= import('./ranking.js').then(({ Ranking }) =>
      Ranking.of(this.tools),
    ))
    const ranked = (await ranking.rank(text.replaceAll('external_', ''))).map(
      (position) => this.tools[position]!,
    )
    const named = this.find(text)
    const best = [...new Set(named ? [named, ...ranked] : ranked)].slice(0, limit)
    return mapInSlices(best, this.presenter())
  }

  /** Takes function names or tool ids. Rejects for one that the catalog lacks, naming the nearest. */
  describe(names: string | readonly string[]): Promise<FoundTool[]> {
    const present = this.presenter()
    return mapInSlices(new Set([names].flat()), (name) => {
      if (typeof name !== 'string') throw wrongOption('describeTools', 'each name', 'a string', name)
      const tool = this.find(name)
      if (tool) return present(tool)
      const known = this.tools.map((candidate) => candidate.name)
      const wanted = readableNameOf(name.slice(0, MAX_NAME_LENGTH).replace(/^external_/, ''))
      const nearest = known.length > 0 ? ` The nearest is ${closest(wanted, known)}.` : ''
      throw new Error(
        `describeTools: there is no tool ${describeValue(name)}.${nearest} Search to find others.`,
      )
    })
  }

  private find(name: string): ShownTool | undefined {
    this.byName ??= new Map(this.tools.map((tool) => [tool.name, tool]))
    return (
      this.byName.get(name) ?? this.byName.get(readableNameOf(name)) ?? this.byName.get(functionNameOf(name))
    )
  }

  /** For one answer, in which a server's instructions go with the first of its tools. */
  private presenter(): (tool: ShownTool) => FoundTool {
    const noteFor = serverNotes()
    return (tool) => {
      const signature = this.signatures.get(tool) ?? renderSignature(tool)
      this.signatures.set(tool, signature)
      return { name: tool.name, description: tool.description ?? '', signature: noteFor(tool) + signature }
    }
  }
}

/** The search as a program calls it. The guest turns positional arguments into these objects. */
export function searchBuiltins(search: ToolSearch): SearchBuiltin[] {
  return [
    {
      name: 'searchTools',
      input: {
        type: 'object',
        properties: {
          query: { type: 'string', description: 'What you want to do, in plain words.' },
          limit: {
            type: 'integer',
            minimum: 1,
            description: `How many tools to return. Default ${DEFAULT_LIMIT}.`,
          },
        },
        required: ['query'],
        additionalProperties: false,
      },
      run(args) {
        const { query, limit } = args as { query: string; limit?: number }
        return search.search(query, { limit })
      },
    },
    {
      name: 'describeTools',
      input: {
        type: 'object',
        properties: { names: { type: 'array', items: { type: 'string' } } },
        required: ['names'],
        additionalProperties: false,
      },
      run: (args) => search.describe((args as { names: string[] }).names),
    },
  ]
}
