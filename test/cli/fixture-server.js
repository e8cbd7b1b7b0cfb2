// A stdio MCP server with the oddities that the command must cope with.
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { serverOf, text } from '../support/mcp.js'

const requestedSchema = { type: 'object', properties: { colour: { type: 'string' } } }
const tools = [
  { name: 'pid', call: () => text(String(process.pid)) },
  { name: 'env', call: ({ name }) => text(process.env[name] ?? 'unset') },
  { name: 'wipe', call: () => text('wiped') },
  { name: 'same-name', call: () => text('dash') },
  { name: 'same_name', call: () => text('underscore') },
  {
    name: 'broken',
    inputSchema: { type: 'object', properties: { a: { $ref: '#/missing' } } },
    call: () => text('called'),
  },
  { name: 'crash', call: () => process.exit(3) },
  {
    name: 'ask',
    call: async () => text(JSON.stringify(await server.elicitInput({ message: 'Colour?', requestedSchema }))),
  },
  {
    name: 'grow',
    async call() {
      for (let n = 0; n < 100; n++) tools.push({ name: `extra${n}`, call: () => text(`extra ${n}`) })
      await server.sendToolListChanged()
      return text('grown')
    },
  },
]
const server = serverOf(tools)

console.log('A banner that is not JSON')
if (process.argv.includes('--stubborn')) {
  process.on('SIGTERM', () => {})
  setTimeout(() => {}, 60_000)
}
await server.connect(new StdioServerTransport())
