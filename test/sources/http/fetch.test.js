import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'node:test'
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici'
import { httpFetch } from '../../../dist/sources/http/fetch.js'
import { withinTimeout } from '../../../dist/base/timeout.js'
import { writeFailureOf } from '../../../dist/tools/write-state.js'
import { listen, recordingServer } from '../openapi/support.js'

function setEnv(t, values) {
  const { env } = process
  const others = Object.entries(env).filter(([name]) => !/_proxy$/i.test(name))
  process.env = { ...Object.fromEntries(others), ...values }
  t.after(() => void (process.env = env))
}

test('a request goes through HTTP_PROXY, written with or without its scheme, unless NO_PROXY names its host', async (t) => {
  const proxy = await recordingServer(t)
  const server = await recordingServer(t)
  setEnv(t, { HTTP_PROXY: proxy.url.replace('http://', 'ann:p%40ss@') })
  await httpFetch(`${server.url}/a`, { method: 'POST', body: 'one' })
  await httpFetch(`${server.url}/b`, { body: 'two' })
  process.env.NO_PROXY = '127.0.0.1'
  await httpFetch(`${server.url}/c`)
  const seen = ({ requests }) => requests.map(({ method, url, body }) => `${method} ${url} ${body}`)
  assert.deepEqual(seen(proxy), [`POST ${server.url}/a one`, `GET ${server.url}/b two`])
  assert.equal(proxy.requests[0].headers['proxy-authorization'], `Basic ${btoa('ann:p@ss')}`)
  assert.deepEqual(seen(server), ['GET /c '])
})

test('a proxy that opens no tunnel, or has no address, has sent nothing', async (t) => {
  const proxy = createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'))
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  t.after(() => proxy.close())
  const url = (await listen(t, assert.fail)).replace('http:', 'https:')
  setEnv(t, { https_proxy: `http://127.0.0.1:${proxy.address().port}` })
  const failure = () => httpFetch(url, { method: 'POST' }).then(assert.fail, (error) => error)
  const refused = await failure()
  assert.equal(refused.message, 'the proxy refused the connection with HTTP 403')
  assert.notEqual(writeFailureOf(refused), 'unknown')
  process.env.https_proxy = 'http://ann:secret@[oops'
  assert.match((await failure()).message, /^HTTPS_PROXY must be the address of a proxy, like [^@]*$/)
})

test("the application's own dispatcher is used, without its limit on the wait for an answer", async (t) => {
  setEnv(t, {})
  const url = await listen(t, (_, response) => setTimeout(() => response.end('late'), 1500))
  const before = getGlobalDispatcher()
  const agent = new Agent({ headersTimeout: 1 })
  t.after(() => setGlobalDispatcher(before))
  setGlobalDispatcher(agent)
  const connected = once(agent, 'connect')
  assert.equal(await (await httpFetch(url)).text(), 'late')
  await connected
})

test('a GET has its body, and its answer may have none', async (t) => {
  setEnv(t, {})
  const { url, requests } = await recordingServer(t, (_, response, count) =>
    count === 1 ? response.setHeader('x-a', ['1', '2']).end('found') : response.writeHead(204).end(),
  )
  const response = await httpFetch(`${url}/search?q=1`, { method: 'GET', body: '{}' })
  assert.deepEqual([await response.text(), response.headers.get('x-a')], ['found', '1, 2'])
  assert.deepEqual([requests[0].url, requests[0].body], ['/search?q=1', '{}'])
  assert.equal((await httpFetch(url, { method: 'TRACE' })).status, 204)
})

test('a timeout covers the body, and a request that ignores its signal', async (t) => {
  setEnv(t, {})
  const url = await listen(t, (_, response) => response.write('never ends'))
  const read = async (signal) => (await httpFetch(url, { signal })).text()
  for (const request of [read, () => new Promise(() => {})]) {
    const error = await withinTimeout(100, undefined, request).catch((thrown) => thrown)
    assert.deepEqual([error.message, writeFailureOf(error)], ['timed out after 100 ms', 'unknown'])
  }
})
