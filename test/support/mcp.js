// MCP servers and clients for tests.
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  ElicitRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'

export const text = (value) => ({ content: [{ type: 'text', text: value }] })

/** Serves `tools`, two to a page. Each is a descriptor with a `call(args, extra)`; the array may change. */
export function serverOf(tools) {
  const server = new Server(
    { name: 'test', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  )
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const start = Number(params?.cursor ?? 0)
    const page = tools
      .slice(start, start + 2)
      .map((tool) => ({ inputSchema: { type: 'object' }, ...tool, call: undefined }))
    return { tools: page, nextCursor: start + 2 < tools.length ? String(start + 2) : undefined }
  })
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) =>
    tools.find((tool) => tool.name === params.name).call(params.arguments, extra),
  )
  return server
}

/** With `onElicit`, the client supports elicitation. */
export function newClient(onElicit) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: onElicit ? { elicitation: {} } : {} },
  )
  if (onElicit) client.setRequestHandler(ElicitRequestSchema, ({ params }) => onElicit(params))
  return client
}

export async function connectTo(t, server, onElicit) {
  const client = newClient(onElicit)
  const [near, far] = InMemoryTransport.createLinkedPair()
  await Promise.all([server.connect(far), client.connect(near)])
  t.after(() => client.close())
  return client
}

/** The outcome of a program that is run through a served code mode. */
export async function runThrough(client, code) {
  const { content } = await client.callTool({ name: 'execute_typescript', arguments: { code } })
  return JSON.parse(content[0].text)
}

export function deferred() {
  let resolve
  const promise = new Promise((settle) => (resolve = settle))
  return { promise, resolve }
}
