// What each application does: a program calls a tool from an OpenAPI document. It says what ran, and how.
import { createCodeMode } from 'codemode-isolate'
import { toolsFromMcp } from 'codemode-isolate/mcp'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { SqliteStore } from 'codemode-isolate/sqlite'

const DOCUMENT = `
openapi: 3.1.0
servers: [{ url: 'http://127.0.0.1' }]
paths:
  /double/{n}:
    get: { operationId: double, parameters: [{ name: n, in: path, schema: { type: integer } }] }`

export async function report() {
  const warnings = []
  process.on('warning', ({ name, message }) => name === 'CodeModeWarning' && warnings.push(message))
  const fetch = async (url) => Response.json(2 * String(url).split('/').pop())
  const { tool } = createCodeMode({ tools: await toolsFromOpenApi(DOCUMENT, { fetch }) })
  const code = 'return Promise.all([1, 2, 3].map((n: number) => external_double({ n })))'
  const { result, error } = await tool.execute({ code })
  const libraries = process.report.getReport().sharedObjects ?? []
  return {
    result: result ?? error,
    hasAddon: libraries.some((path) => path.includes('/prebuilds/')),
    otherEntries: [typeof toolsFromMcp, typeof SqliteStore],
    warnings,
  }
}
