// Ranks a catalog's tools against a query in plain words.
import MiniSearch from 'minisearch'
import type { ShownTool } from '../shown.js'
import { termsOf } from './words.js'

export class Ranking {
  private readonly index = new MiniSearch({
    fields: ['name', 'description'],
    tokenize: (text) => termsOf(text),
    searchOptions: { boost: { name: 3 } },
  })

  constructor(tools: readonly ShownTool[]) {
    this.index.addAll(tools.map((tool, id) => ({ id, name: tool.id, description: tool.description })))
  }

  /** Positions in the catalog, best match first. */
  rank(query: string): number[] {
    return this.index.search(query).map((hit) => hit.id as number)
  }
}
