// APIs that limit their rate and fail now and then.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { FLAKY_DOCUMENT, startFlakyApi } from '../../../bench/lib/flaky-api.js'
import { failureOf, resultOf, runProgram } from '../../support/code-mode.js'
import { answer, documentOf, operation, parameter, served, STRING } from './support.js'

const keyed = (id, schema) => ({
  post: operation(id, { parameters: [parameter('Idempotency-Key', 'header', schema, { required: true })] }),
})
const document = documentOf({
  '/a': { get: operation('get'), post: operation('post'), put: operation('put') },
  '/keyed': keyed('keyed', STRING),
  '/uuid': keyed('uuid', { ...STRING, format: 'uuid' }),
})
const statesOf = ({ writes }) => writes.map(({ state }) => state)
const range = (length) => Array.from({ length }, (_, index) => index)

/** Ten times as fast as the benchmark's. */
async function flaky(t) {
  const api = await startFlakyApi({ calls: 20, perMs: 100, failsEvery: 17 })
  t.after(api.close)
  return { api, tools: await toolsFromOpenApi(FLAKY_DOCUMENT, { baseUrl: api.url }) }
}

test('200 reads at once all succeed, with no rate given', async (t) => {
  const { tools } = await flaky(t)
  const code =
    'return await Promise.all(Array.from({ length: 200 }, async (_, id) => (await external_getOrder({ id })).id))'
  assert.deepEqual(await resultOf({ tools }, code), range(200))
})

test('40 refunds are each made once, and writes names the unknown ones', async (t) => {
  const { api, tools } = await flaky(t)
  const { writes } = await runProgram(
    { tools },
    `const all = await Promise.allSettled(Array.from({ length: 40 }, (_, id) => external_refund({ id })))
     throw all.find((one) => one.reason).reason`,
  )
  const sorted = (ids) => ids.toSorted((a, b) => a - b)
  assert.deepEqual(sorted(api.refunded), range(40))
  assert.equal(api.failed.length, 2)
  assert.deepEqual(
    sorted(writes.filter(({ state }) => state !== 'done').map(({ args }) => args.id)),
    sorted(api.failed),
  )
  assert.equal(writes.filter(({ state }) => state === 'unknown').length, 2)
})

test('a 429 holds the whole API for Retry-After, and then the write is sent again', async (t) => {
  const { tools, requests } = await served(t, document, (_request, response, number) => {
    answer(response, number === 1 ? 429 : 200, {}, { 'retry-after': '1' })
  })
  // One at a time, so that the read has not left before the 429 is known.
  await resultOf(
    { tools: [{ ...tools.post, concurrency: 1 }, tools.get] },
    'await Promise.all([external_post(), external_get()])',
  )
  assert.deepEqual(requests.map(({ method }) => method).sort(), ['GET', 'POST', 'POST'])
  assert.ok(requests[1].at - requests[0].at >= 1000)
})

test('a wait that outlasts the timeout is not begun', async (t) => {
  const { tools, requests } = await served(t, document, (_request, response) =>
    answer(response, 429, {}, { 'retry-after': '3600' }),
  )
  const first = await runProgram({ tools }, 'await external_post()')
  assert.match(first.error.message, /HTTP 429.*rate limit/)
  assert.deepEqual(statesOf(first), ['failed'])
  assert.match((await failureOf({ tools }, 'await external_get()')).message, /was not called.*rate limit/)
  assert.equal(requests.length, 1)
})

const reset = (_request, response) => response.destroy()
const status = (code, headers) => (_request, response) => answer(response, code, {}, headers)
const cutOff = (_request, response) => response.writeHead(200).write('{', () => response.destroy())
const firstThen = (first, then) => (request, response, number) =>
  (number === 1 ? first : then)(request, response)

for (const [name, fault] of Object.entries({
  'a 503': status(503),
  'a reset': reset,
  'half a reply': cutOff,
})) {
  test(`a read is repeated after ${name}`, async (t) => {
    const { tools, requests } = await served(t, document, firstThen(fault, status(200)))
    assert.deepEqual([await resultOf({ tools }, 'return await external_get()'), requests.length], [{}, 2])
  })
}

test('a read is not repeated after a 404', async (t) => {
  const { tools, requests } = await served(t, document, status(404))
  assert.match((await failureOf({ tools }, 'await external_get()')).message, /HTTP 404/)
  assert.equal(requests.length, 1)
})

for (const [name, id, fault, state, methods] of [
  ['a 500', 'put', status(500), 'unknown', ['PUT']],
  ['a reset', 'post', reset, 'unknown', ['POST']],
  ['a 408', 'post', status(408), 'unknown', ['POST']],
  ['a 302', 'post', status(302, { location: '/login' }), 'unknown', ['POST']],
  ['a 301', 'post', status(301, { location: '/new' }), 'failed', ['POST']],
  ['a 422', 'keyed', status(422), 'failed', ['POST']],
  ['half a reply', 'post', cutOff, 'done', ['POST']],
  [
    'a 303 that leads to a 429',
    'post',
    firstThen(status(303, { location: '/result' }), status(429)),
    'done',
    ['POST', 'GET'],
  ],
  [
    'a 500 and then a 409, with a key,',
    'keyed',
    firstThen(status(500), status(409)),
    'unknown',
    ['POST', 'POST'],
  ],
]) {
  test(`a write that gets ${name} is ${state}`, async (t) => {
    const { tools, requests } = await served(t, document, fault)
    assert.deepEqual(statesOf(await runProgram({ tools }, `await external_${id}()`)), [state])
    assert.deepEqual(
      requests.map(({ method }) => method),
      methods,
    )
  })
}

test('a write whose connection is refused has failed', async () => {
  const api = await startFlakyApi({ calls: 1, perMs: 1, failsEvery: 1 })
  await api.close()
  const outcome = await runProgram(
    { tools: await toolsFromOpenApi(document, { baseUrl: api.url }) },
    'await external_post()',
  )
  assert.deepEqual([statesOf(outcome), outcome.error.name], [['failed'], 'NetworkError'])
})

test('a write with an idempotency key is repeated, and the key is its callId', async (t) => {
  const callIds = []
  const headers = ({ codeMode }) => (callIds.push(codeMode.callId), {})
  const { tools, requests } = await served(t, document, firstThen(reset, status(200)), { headers })
  await resultOf({ tools }, `await external_keyed(); await external_keyed(); await external_uuid()`)
  const keys = requests.map(({ headers }) => headers['idempotency-key'])
  assert.deepEqual(keys.slice(0, 3), [callIds[0], callIds[0], callIds[2]])
  assert.notEqual(keys[0], keys[2])
  assert.match(keys[3], /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/)
})

test('a header that the host names makes writes idempotent', async (t) => {
  const { tools, requests } = await served(t, document, firstThen(reset, status(200)), {
    idempotencyHeader: 'X-Once',
  })
  await resultOf({ tools }, 'await external_post(); await external_post(); await external_get()')
  const [first, again, second, read] = requests.map(({ headers }) => headers['x-once'])
  assert.deepEqual([typeof first, again, second === first, read], ['string', first, false, undefined])
  assert.deepEqual(tools.post.inputSchema.properties, {})
})

test('a 403 that is a rate limit is waited out, and any other is final', async (t) => {
  const limited = status(403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '0.2' })
  const { tools, requests } = await served(t, document, (request, response, number) =>
    [limited, status(200), status(403, { 'x-ratelimit-remaining': '9' })][number - 1](request, response),
  )
  const outcome = await runProgram({ tools }, 'await external_post(); await external_put()')
  assert.deepEqual([statesOf(outcome), requests.length], [['done', 'failed'], 3])
  assert.ok(requests[1].at - requests[0].at >= 200)
})

test('a request that hangs times out: a read is repeated, and a write is unknown', async (t) => {
  const respond = (request, response, number) => number === 2 && status(200)(request, response)
  const { tools, requests } = await served(t, document, respond, { timeoutMs: 1000 })
  const outcome = await runProgram({ tools }, 'await external_get(); await external_post()')
  assert.match(
    outcome.error.message,
    /post: the request failed: timed out after 1000 ms. It may have taken effect/,
  )
  assert.deepEqual(
    [statesOf(outcome), requests.map(({ method }) => method)],
    [['unknown'], ['GET', 'GET', 'POST']],
  )
})

test('hosts that set up one account arrive at one group', async () => {
  const groupOf = async (options) =>
    (await toolsFromOpenApi(document, { baseUrl: 'http://127.0.0.1', ...options })).get.group
  const rate = { calls: 1, perMs: 1 }
  const north = await groupOf({ rate, headers: { Authorization: 'north' } })
  assert.equal(await groupOf({ rate, headers: { authorization: 'north' } }), north)
  assert.notEqual(await groupOf({ rate, headers: { Authorization: 'south' } }), north)
  assert.doesNotMatch(north, /north/)
  const headers = () => ({})
  assert.equal(await groupOf({ rate, headers }), await groupOf({ rate, headers }))
  assert.notEqual(await groupOf({ headers }), await groupOf({ headers }))
  assert.equal(await groupOf({ group: 'shop' }), 'shop')
})
