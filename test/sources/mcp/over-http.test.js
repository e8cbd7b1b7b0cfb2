// `toolsFromMcp` with the application's own client, over HTTP.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { createCodeMode } from '../../../dist/index.js'
import { toolsFromMcp } from '../../../dist/mcp.js'
import { text } from '../../support/mcp.js'

/** A server of revision 2026-07-28. `call` gives a result, or a whole response. */
async function clientOf(t, tools, call) {
  async function fetch(_, { body }) {
    const { id, method } = JSON.parse(body)
    const greeting = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
    const result = { 'server/discover': greeting, 'tools/list': { tools } }[method] ?? call()
    if (result instanceof Response) return result
    return Response.json({
      jsonrpc: '2.0',
      id,
      result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result },
    })
  }
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } })
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }))
  t.after(() => client.close())
  return client
}

test('a tool whose x-mcp-header is invalid is left out, with the reason', async (t) => {
  const header = (name, type = 'string') => ({ type, 'x-mcp-header': name })
  const valid = {
    plain: { a: header('Region'), b: header('N', 'integer'), c: header('On', 'boolean') },
    nested: { a: { type: 'object', properties: { b: header('Region') } } },
    namesake: { 'x-mcp-header': { type: 'string' }, a: { type: 'object', default: header('two words') } },
  }
  const invalid = {
    spaced: { a: header('two words') },
    empty: { a: header('') },
    numbered: { a: header(7) },
    twice: { a: header('Region'), b: { properties: { c: header('REGION') } } },
    fraction: { a: header('N', 'number') },
    listed: { a: { type: 'array', items: { properties: { b: header('Region') } } } },
    chosen: { a: { oneOf: [header('Region')] } },
  }
  const tools = Object.entries({ ...valid, ...invalid }).map(([name, properties]) => ({
    name,
    inputSchema: { type: 'object', properties },
  }))
  const client = await clientOf(t, tools)
  const reported = []
  client.onerror = ({ message }) => reported.push(message)
  assert.deepEqual(Object.keys(await toolsFromMcp(client)), Object.keys(valid))
  assert.deepEqual(
    reported.map((message) => /tool "(\w+)"/.exec(message)[1]),
    Object.keys(invalid),
  )
  assert.match(reported[0], /x-mcp-header "two words", which is no header name; it is left out/)
})

test('a call that gets 429 is sent again', async (t) => {
  const answers = [new Response('Slow down', { status: 429 }), text('paid')]
  const client = await clientOf(t, [{ name: 'pay', inputSchema: { type: 'object' } }], () => answers.shift())
  const { tool } = createCodeMode({ tools: await toolsFromMcp(client) })
  assert.equal((await tool.execute({ code: 'return external_pay()' })).result, 'paid')
})
