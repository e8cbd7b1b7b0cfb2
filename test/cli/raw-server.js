// An MCP server without an SDK, so that it can misbehave. Run as a script, it serves stdio and notes its start and
// its writes in the file that its argument names.
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

const text = (value) => ({ content: [{ type: 'text', text: value }] })
const read = { annotations: { readOnlyHint: true } }
const TOOLS = [
  { name: 'get', ...read },
  { name: 'put' },
  { name: 'line', ...read, inputSchema: { type: 'object', properties: { id: { type: 'integer' } } } },
  { name: 'say' },
  { name: 'slowly', execution: { taskSupport: 'required' } },
]

/** The text of its reply, if there is one. `say` answers with its argument, where ID stands for the request's id. */
export async function reply(line, onWrite) {
  const { id, method, params } = JSON.parse(line)
  const wrap = (result) => JSON.stringify({ jsonrpc: '2.0', id, result })
  if (id === undefined || !method) return undefined
  if (method === 'initialize') {
    const serverInfo = { name: 'raw', version: '1', title: null }
    return wrap({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {}, prompts: null },
      serverInfo,
      instructions: 'Amounts are in cents.',
    })
  }
  if (method === 'tools/list') return wrap({ tools: TOOLS })
  if (method === 'tasks/result') return wrap(text(`did ${params.taskId}`))
  if (params?.task) return wrap({ task: { taskId: 'it', status: 'working', ttl: null } })
  if (method !== 'tools/call')
    return JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } })
  const { name, arguments: args } = params
  if (name === 'say') return args.text.replace('ID', id)
  if (name === 'put') onWrite(args.key)
  await sleep(args.ms ?? 0)
  return wrap(text(name === 'line' ? `got ${line}` : 'ok'))
}

/** The same over HTTP, with sessions. Give `handle` to `listen`. */
export function rawHttpServer() {
  const server = {
    sessions: new Set(),
    writes: [],
    /** While it is true, calls are answered on an event stream. */
    streams: false,
    open: new Set(),
    async handle(request, response, body) {
      if (request.method !== 'POST') return response.writeHead(405).end()
      const { method } = JSON.parse(body)
      if (method === 'initialize') {
        response.setHeader('mcp-session-id', crypto.randomUUID())
        server.sessions.add(response.getHeader('mcp-session-id'))
      } else if (!server.sessions.has(request.headers['mcp-session-id'])) {
        return response.writeHead(request.headers['mcp-session-id'] ? 404 : 400).end('No such session')
      }
      const streams = server.streams && method === 'tools/call'
      if (streams) response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': working\n\n')
      server.open.add(response)
      const answer = await reply(body, (key) => server.writes.push(key))
      server.open.delete(response)
      if (streams) response.end(`data: ${answer}\n\n`)
      else response.writeHead(answer ? 200 : 202, { 'content-type': 'application/json' }).end(answer)
    },
  }
  return server
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const note = (entry) => appendFileSync(process.argv[2], `${JSON.stringify(entry)}\n`)
  note({ pid: process.pid })
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const answer = await reply(line, (key) => note({ key }))
    if (answer) console.log(answer)
  })
}
