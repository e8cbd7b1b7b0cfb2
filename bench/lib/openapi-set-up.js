// In a process of its own: sets up the OpenAPI document at the given path, and prints what that took.
import { readFileSync } from 'node:fs'

const start = performance.now()
const { createCodeMode } = await import('codemode-isolate')
const { toolsFromOpenApi } = await import('codemode-isolate/openapi')
const tools = await toolsFromOpenApi(readFileSync(process.argv[2], 'utf8'), { baseUrl: 'http://127.0.0.1' })
const { instructions } = createCodeMode({ tools, discovery: 'search' })
const figures = {
  ms: performance.now() - start,
  peakMb: process.resourceUsage().maxRSS / 1024,
  tools: Object.keys(tools).length,
  instructions: instructions.length,
}
if (process.argv.includes('--compile')) {
  const { declarationsOf, typeErrorsOf } = await import('./declarations.js')
  Object.assign(figures, { typeErrors: typeErrorsOf([declarationsOf(tools)]).length })
}
console.log(JSON.stringify(figures))
