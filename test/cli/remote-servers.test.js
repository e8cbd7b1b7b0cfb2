// What stands between the command and a remote server: proxies, rate limits and time.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually } from '../support/mcp.js'
import { gateway, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

/** `intercept` answers a message in the server's place by returning something truthy. */
async function serverWith(t, intercept = () => {}) {
  const mcp = rawHttpServer()
  const { origin } = await listen(
    t,
    (request, response, body) =>
      intercept(JSON.parse(body || '{}'), response) || mcp.handle(request, response, body),
  )
  return { url: origin, writes: mcp.writes }
}

const gatewayTo = (t, entry, env) =>
  gateway(t, scratch(t)('config.json', { mcpServers: { s: entry } }), { env })

test('requests go through the proxy, unless NO_PROXY names the server', async (t) => {
  const { url } = await serverWith(t)
  const behindProxy = rawHttpServer()
  const { origin: HTTP_PROXY } = await listen(t, behindProxy.handle)
  for (const [key, NO_PROXY] of [
    ['proxied', ''],
    ['direct', '127.0.0.1'],
  ]) {
    const { run } = await gatewayTo(t, { url }, { HTTP_PROXY, NO_PROXY })
    assert.equal((await run(`return external_s_put({ key: '${key}' })`)).result, 'ok')
  }
  assert.deepEqual(behindProxy.writes, ['proxied'])
})

test('a server that limits its rate', async (t) => {
  let refuse = () => {}
  const server = await serverWith(t, (message, response) => refuse(message, response))
  const { run } = await gatewayTo(t, { url: server.url })

  for (const [status, headers] of [
    [429, { 'retry-after': '0' }],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '0' }],
  ]) {
    await t.test(`calls that get ${status} wait, and each write is made once`, async () => {
      let refusals = 3
      refuse = ({ method }, response) =>
        method === 'tools/call' && refusals-- > 0 && response.writeHead(status, headers).end()
      server.writes.length = 0
      const { result } = await run(
        `return Promise.all([external_s_get(), external_s_get(), ...[1, 2].map((n) => external_s_put({ key: ${status} + n }))])`,
      )
      assert.deepEqual(
        [result, server.writes],
        [
          ['ok', 'ok', 'ok', 'ok'],
          [status + 1, status + 2],
        ],
      )
    })
  }

  await t.test('a task that has begun is not begun again', async () => {
    let begun = 0
    refuse = ({ method, params }, response) => {
      if (params?.task) begun++
      return method === 'tasks/result' && response.writeHead(429, { 'retry-after': '0' }).end()
    }
    const { error, writes } = await run('await external_s_slowly()')
    assert.match(error.message, /began the task, and then answered HTTP 429.*may have taken effect/)
    assert.deepEqual([begun, writes[0].state], [1, 'unknown'])
  })

  await t.test('a wait that is longer than the run fails the call, and says how long', async () => {
    refuse = ({ method }, response) =>
      method === 'tools/call' && response.writeHead(429, { 'retry-after': '3600' }).end('Slow down')
    const { result } = await run(
      'return external_s_get().catch((e) => [e.message, e.status, e.retryAfterMs])',
    )
    assert.deepEqual(result, [
      's_get was not called: its MCP server answered HTTP 429: too many requests. It said: Slow down',
      429,
      3_600_000,
    ])
  })
})

test('a 429 at the start is waited out, and is not taken for an older revision', async (t) => {
  const methods = []
  const { url } = await serverWith(
    t,
    ({ method }, response) =>
      methods.push(method) === 1 && response.writeHead(429, { 'retry-after': '1' }).end(),
  )
  const { run, stderr } = await gatewayTo(t, { url })
  await eventually(async () => (await run('return external_s_get()')).result === 'ok')
  assert.deepEqual(methods.slice(0, 3), ['server/discover', 'server/discover', 'initialize'])
  assert.match(stderr(), /"s" did not start: it answered HTTP 429/)
})

test('the status of an answer tells what became of a write', async (t) => {
  const { url } = await serverWith(
    t,
    ({ params }, response) => params?.name === 'put' && response.writeHead(params.arguments.key).end(),
  )
  const { run } = await gatewayTo(t, { url })
  const states = { 303: 'unknown', 403: 'failed', 408: 'unknown', 422: 'failed', 502: 'unknown' }
  for (const [status, state] of Object.entries(states))
    assert.equal((await run(`await external_s_put({ key: ${status} })`)).writes[0].state, state, status)
})

test("only the server's own timeout ends a call, and that frees its connection", async (t) => {
  let isFreed = false
  const { url } = await serverWith(
    t,
    ({ params }, response) => params?.name === 'line' && response.on('close', () => (isFreed = true)),
  )
  // Stands for the 300 s after which Node's fetch gives up on an answer.
  const impatient = scratch(t)(
    'impatient.mjs',
    `import { Agent, setGlobalDispatcher } from '${import.meta.resolve('undici')}'
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }))`,
  )
  const mcpServers = { slow: { url, timeoutMs: 400_000 }, hung: { url, timeoutMs: 500 } }
  const { run } = await gateway(t, scratch(t)('config.json', { mcpServers }), {
    env: { NODE_OPTIONS: `--import ${impatient}` },
  })
  const { result } = await run(
    'return Promise.all([external_slow_get({ ms: 1600 }), external_hung_line().catch((e) => e.message)])',
  )
  assert.deepEqual(result, [
    'ok',
    'The MCP server of hung_line has not answered within its timeout of 500 ms',
  ])
  await eventually(() => isFreed)
})
