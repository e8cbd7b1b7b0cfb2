// Servers that bend the protocol or break down, over stdio and HTTP.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server'
import { eventually, text } from '../support/mcp.js'
import { gateway, listen, rawStdioServer, scratch } from './command.js'
import { rawHttpServer, reply } from './raw-server.js'

const LONG = '812345678901234567'

/** Speaks only 2026-07-28, and asks a question in a round of its own. */
async function newestServer(t) {
  const inputSchema = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } }
  const factory = () => {
    const server = new Server({ name: 'newest', version: '1' }, { capabilities: { tools: {} } })
    server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'ask', inputSchema }] }))
    server.setRequestHandler('tools/call', (_, { mcpReq, http }) => {
      const answer = mcpReq.inputResponses?.sure
      const sure = inputRequired.elicit({
        message: 'Sure?',
        requestedSchema: { type: 'object', properties: {} },
      })
      return answer
        ? text(`${answer.action} ${http.req.headers.get('mcp-param-region')}`)
        : inputRequired({ inputRequests: { sure } })
    })
    return server
  }
  const handle = toNodeHandler(createMcpHandler(factory, { legacy: 'reject' }))
  return (
    await listen(t, (request, response, body) =>
      handle(request, response, body ? JSON.parse(body) : undefined),
    )
  ).origin
}

test('an odd greeting, or a proxy that forbids the newest revision, costs no server', async (t) => {
  const greetings = {
    bare: {},
    php: { capabilities: { tools: [] }, serverInfo: { version: 1 }, instructions: [] },
  }
  const { origin } = await listen(t, async ({ url }, response, body) => {
    const { id, method, params } = JSON.parse(body || '{}')
    if (!method || method === 'server/discover') return response.writeHead(403).end()
    const result = { protocolVersion: params?.protocolVersion, ...greetings[url.slice(1)] }
    const answer =
      method === 'initialize' ? JSON.stringify({ jsonrpc: '2.0', id, result }) : await reply(body)
    response.writeHead(answer ? 200 : 202, { 'content-type': 'application/json' }).end(answer)
  })
  const mcpServers = { bare: { url: `${origin}/bare` }, php: { url: `${origin}/php` } }
  const { run } = await gateway(t, scratch(t)('config.json', { mcpServers }))
  assert.deepEqual((await run('return [await external_bare_get(), await external_php_get()]')).result, [
    'ok',
    'ok',
  ])
})

test('a gateway to odd servers', async (t) => {
  const write = scratch(t)
  const [pipe, web, late] = [rawStdioServer(write), rawHttpServer(), rawHttpServer()]
  const { origin: url } = await listen(t, web.handle)
  let isUp = false
  const { origin: lateUrl } = await listen(t, (request, response, body) =>
    isUp ? late.handle(request, response, body) : response.writeHead(503).end(),
  )
  const mcpServers = {
    pipe: pipe.entry,
    web: { url },
    late: { url: lateUrl },
    newest: { url: await newestServer(t) },
    hasty: { url, timeoutMs: 200, includeTools: ['put'] },
    wide: { url, parallel: true, excludeTools: ['s*', 'wide_line'] },
    switched: { url, tools: { '*': false, get: true } },
    unreadable: { port: 1 },
  }
  const { client, run, stderr } = await gateway(t, write('config.json', { mcpServers }), {
    onElicit: () => ({ action: 'accept' }),
  })

  await t.test('filters hide tools, and what is missing is said', async () => {
    const { result } = await run(
      'return (await searchTools("", { limit: 99 })).map((tool) => tool.name.slice(9))',
    )
    assert.deepEqual(
      result.filter((name) => /^(hasty|wide|switched)/.test(name)),
      ['hasty_put', 'wide_get', 'wide_put', 'switched_get'],
    )
    assert.match(
      (await client.listTools()).tools[0].description.slice(0, 2048),
      /unavailable.*: late, unreadable/,
    )
    assert.match((await run('await external_late_get()')).warnings[0], /unavailable.*: late/)
    assert.match(stderr(), /"late" did not start: HTTP 503/)
    assert.match(
      JSON.stringify(await run('return describeTools(["external_web_put"])')),
      /Amounts are in cents/,
    )
  })

  await t.test('a server that was down at the start joins', async () => {
    isUp = true
    await eventually(async () => (await run('return external_late_get()')).result === 'ok')
  })

  await t.test('a server of the newest revision gets its headers and its answers', async () => {
    assert.equal((await run('return external_newest_ask({ region: "north" })')).result, 'accept north')
  })

  for (const [server, streams] of [['pipe'], ['web', false], ['web', true]]) {
    const say = (answer, how = '') => (
      (web.streams = streams),
      run(`return external_${server}_say${how}({ text: ${JSON.stringify(answer)} })`, {
        repeat: [`${server}_say`],
      })
    )
    const resultOf = (json) => `{"jsonrpc":"2.0","id":ID,"result":${json}}`

    await t.test(
      `odd replies arrive, and unreadable ones end the call (${server}${streams ? ', streamed' : ''})`,
      async () => {
        const nulls = {
          _meta: null,
          content: [{ type: 'text', text: 'hi', annotations: null }],
          isError: null,
        }
        assert.equal((await say(resultOf(JSON.stringify(nulls)))).result, 'hi')
        assert.deepEqual((await say(resultOf(JSON.stringify(nulls)), '.raw')).result, nulls)
        assert.deepEqual((await say(resultOf(`{"structuredContent":{"id":${LONG},"mean":NaN}}`))).result, {
          id: LONG,
          mean: null,
        })
        assert.deepEqual((await say('{"id":ID,"error":null,"result":{"content":[{"type":"new"}]}}')).result, {
          content: [{ type: 'new' }],
        })
        assert.match(
          (await say('{"jsonrpc":"2.0","id":ID,"error":"no such row"}')).error.message,
          /no such row/,
        )
        const refusal = (error) => say(`{"jsonrpc":"2.0","id":ID,"error":${JSON.stringify(error)}}`)
        for (const [error, message, state] of [
          [
            { code: -32602, message: 'Invalid params', data: 'too much' },
            /Invalid params \(too much\)$/,
            'failed',
          ],
          [
            { code: -32042, message: 'No', data: { elicitations: [{ url: 'https://a.test/' }] } },
            /first open https:/,
            'failed',
          ],
          [{ code: -32001, message: 'Request timed out' }, /may have taken effect$/, 'unknown'],
        ]) {
          const outcome = await refusal(error)
          assert.match(outcome.error.message, message)
          assert.equal(outcome.writes[0].state, state)
        }
        for (const broken of [resultOf('null'), resultOf('{"content":[')]) {
          const { error, writes } = await say(broken)
          assert.match(error.message, /not valid JSON-RPC/)
          assert.equal(writes[0].state, 'unknown')
        }
        const { result } = await run(
          `return Promise.all(['${LONG}', ${LONG}n, 7n].map((id) => external_${server}_line({ id })))`,
        )
        assert.deepEqual(
          result.map((line) => /"arguments":\{"id":(.*?)\}/.exec(line)[1]),
          [LONG, LONG, '7'],
        )
      },
    )
  }

  await t.test('a tool that runs only as a task gives its result', async () => {
    assert.equal((await run('return external_pipe_slowly()')).result, 'did it')
  })

  await t.test('a forgotten session costs neither a read nor a write', async () => {
    for (const call of ['get()', 'put({ key: "after" })']) {
      web.sessions.clear()
      assert.equal((await run(`return external_web_${call}`)).result, 'ok')
    }
    assert.deepEqual(web.writes.splice(0), ['after'])
  })

  await t.test('a lost reply fails at once, and a retry does not repeat the write', async () => {
    const faults = [
      ['pipe', () => pipe.writes(), () => process.kill(pipe.pids().at(-1), 'SIGKILL'), /ended by SIGKILL/],
      ['web', () => web.writes, () => web.open.forEach((response) => response.destroy()), /connection/],
    ]
    for (const [server, writes, strike, cause] of faults) {
      const code = `await external_${server}_put({ key: 'lost', ms: 3000 })`
      const running = run(code)
      await eventually(() => writes().length > 0)
      strike()
      const outcome = await running
      assert.match(outcome.error.message, cause)
      assert.equal(outcome.writes[0].state, 'unknown')
      assert.equal((await run(code, { retryOf: outcome.runId })).error.name, 'UnknownOutcomeError')
      assert.equal((await run(`return external_${server}_get()`)).result, 'ok')
      assert.deepEqual(writes(), ['lost'])
    }
  })

  await t.test("a server's own timeout ends its call", async () => {
    const { error, writes } = await run('await external_hasty_put({ ms: 3000 })')
    assert.match(error.message, /within its timeout of 200 ms/)
    assert.equal(writes[0].state, 'unknown')
  })

  await t.test('an entry can allow parallel writes', async () => {
    web.open.clear()
    const running = run('await Promise.all([1, 2, 3].map(() => external_wide_put({ ms: 3000 })))')
    await eventually(() => web.open.size === 3)
    web.open.forEach((response) => response.destroy())
    await running
  })
})
