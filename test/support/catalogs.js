// The real tool catalogs in ../shared, which tests read where that folder exists.
import { existsSync, readFileSync } from 'node:fs'
import { functionNameOf } from '../../dist/base/tool-id.js'

const folder = new URL('../../../shared/catalogs/', import.meta.url)

export const CATALOG_NAMES = ['github', 'notion', 'playwright']
export const withoutCatalogs = !existsSync(folder) && '../shared/catalogs is absent'

/** A tool as the declarations, the instructions and the search take it. */
export function shownTool(id, fields = {}) {
  return { id, name: functionNameOf(id), ...fields }
}

export function shownCatalog(name) {
  return JSON.parse(readFileSync(new URL(`${name}.json`, folder), 'utf8')).map((tool) =>
    shownTool(tool.name, {
      description: tool.description,
      input: tool.inputSchema,
      output: tool.outputSchema,
    }),
  )
}
