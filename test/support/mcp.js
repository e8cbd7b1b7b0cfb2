// MCP servers and clients for tests.
import { setTimeout as sleep } from 'node:timers/promises'
import { Client as Client2, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { createMcpHandler } from '@modelcontextprotocol/server'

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
export const newClient = (onElicit) => clientOfKind('SDK 1', { onElicit })

export async function connectTo(t, server, onElicit) {
  const client = newClient(onElicit)
  const [near, far] = InMemoryTransport.createLinkedPair()
  await Promise.all([server.connect(far), client.connect(near)])
  t.after(() => client.close())
  return client
}

/** The outcome of a program that is run through a served code mode. */
export async function runThrough(client, code, more) {
  const { content } = await client.callTool({ name: 'execute_typescript', arguments: { code, ...more } })
  return JSON.parse(content[0].text)
}

export function deferred() {
  let resolve
  const promise = new Promise((settle) => (resolve = settle))
  return { promise, resolve }
}

/** The clients that people have: of SDK 1, of SDK 2, and of SDK 2 held to the newest revision. */
export const CLIENT_KINDS = ['SDK 1', 'SDK 2', '2026-07-28']

/** With `roots`, a list of URIs, it has those too. */
export function clientOfKind(kind, { onElicit, roots } = {}) {
  const capabilities = {
    ...(onElicit && { elicitation: {} }),
    ...(roots && { roots: { listChanged: true } }),
  }
  const identity = { name: 'test', version: '1' }
  const versionNegotiation = kind === '2026-07-28' ? { mode: { pin: kind } } : undefined
  const isOld = kind === 'SDK 1'
  const client = isOld
    ? new Client(identity, { capabilities })
    : new Client2(identity, { capabilities, versionNegotiation })
  if (onElicit)
    client.setRequestHandler(isOld ? ElicitRequestSchema : 'elicitation/create', ({ params }) =>
      onElicit(params),
    )
  if (roots)
    client.setRequestHandler(isOld ? ListRootsRequestSchema : 'roots/list', () => ({
      roots: roots.map((uri) => ({ uri })),
    }))
  return client
}

/** Serves a factory of SDK 2 as `createMcpHandler` does, and connects a client that is held to the newest revision. */
export async function connectByNewest(t, factory, options) {
  const handler = createMcpHandler(factory, { legacy: 'reject' })
  const client = clientOfKind('2026-07-28', options)
  const fetch = (url, init) => handler.fetch(new Request(url, init), { authInfo: options?.authInfo })
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }))
  t.after(() => client.close().then(handler.close))
  return { client, handler }
}

/** Polls until `check` gives something truthy, and gives that. */
export async function eventually(check) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(25)) {
    const found = await check()
    if (found) return found
  }
  throw new Error(`This never held: ${check}`)
}
