// What became of a write, judged from what its tool threw or returned. Real clients meet a real server.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { after, test } from 'node:test'
import axios from 'axios'
import { isErrorString, writeFailureInReply, writeFailureOf } from '../../dist/tools/write-state.js'

const server = createServer((request, response) => {
  const path = request.url.slice(1)
  if (path === 'reset') request.socket.destroy()
  else if (path === 'cut') response.writeHead(200).write('{"id":', () => request.socket.destroy())
  else if (path !== 'hang') response.writeHead(Number(path)).end('not JSON')
}).listen(0, '127.0.0.1')
const closed = createServer().listen(0, '127.0.0.1')
await Promise.all([once(server, 'listening'), once(closed, 'listening')])
const [origin, closedOrigin] = [server, closed].map((each) => `http://127.0.0.1:${each.address().port}/`)
closed.close()
after(() => server.close().closeAllConnections())

const SERVED = {
  [`${origin}402`]: 'refused',
  [`${origin}429`]: 'refused',
  [`${origin}408`]: 'unknown',
  [`${origin}500`]: 'unknown',
  [`${origin}503`]: 'unknown',
  [`${origin}hang`]: 'unknown',
  [`${origin}reset`]: 'unknown',
  [`${origin}cut`]: 'unknown',
  [closedOrigin]: 'failed',
}
const patience = (url) => (url.endsWith('hang') ? 20 : 60_000)
const post = (url) => fetch(url, { method: 'POST', signal: AbortSignal.timeout(patience(url)) })

const CLIENTS = {
  'fetch, with the status in a message': async (url) => {
    const response = await post(url)
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    return response.json()
  },
  'fetch, whose response is returned': (url) => post(url).then((reply) => (reply.ok ? reply.json() : reply)),
  axios: (url) => axios.post(url, {}, { timeout: patience(url), proxy: false }),
  'axios, told not to throw': (url) =>
    axios.post(url, {}, { timeout: patience(url), proxy: false, validateStatus: null }),
  'axios, behind a wrapper': (url) =>
    CLIENTS.axios(url).catch((cause) => Promise.reject(new Error('The payment did not work', { cause }))),
}

for (const [name, send] of Object.entries(CLIENTS)) {
  test(name, async () => {
    for (const [url, state] of Object.entries(SERVED))
      assert.equal(await send(url).then(writeFailureInReply, writeFailureOf), state, url)
  })
}

test('an error is judged by its words when it has no fields', () => {
  const messages = {
    failed: [
      'Insufficient funds',
      'No order 503',
      'Order was cancelled',
      'Cannot delete /orders/503',
      'Amount 500 is too high',
      '$502.10 is due',
      'connect ECONNREFUSED',
    ],
    refused: ['Request failed with status code 422', '404 Not Found', 'Slack API 429'],
    unknown: [
      ...['Request timed out', 'socket hang up', 'Connection terminated unexpectedly', 'read ECONNRESET'],
      ...['POST /pay -> 500', 'Payment API 500', 'Bank said 504', 'Internal Server Error', 'fetch failed'],
      ...['POST /charges 500', 'Not charged: 500 Server Error', 'unexpected EOF', 'Request took too long'],
      ...['MySQL server has gone away', 'The operation was canceled', 'socket error'],
      'terminating connection due to administrator command',
    ],
  }
  for (const [state, all] of Object.entries(messages)) {
    for (const message of all)
      assert.deepEqual([writeFailureOf(new Error(message)), writeFailureOf(message)], [state, state], message)
  }
})

test('an error is judged by its fields, as each client spells them', () => {
  for (const fields of [
    ...[{ status_code: 500 }, { httpStatus: 500 }, { output: { statusCode: 500 } }, { errno: 'ETIMEDOUT' }],
    ...[{ originalError: { code: 'ECONNRESET' } }, { type: 'StripeConnectionError' }],
  ])
    assert.equal(writeFailureOf(Object.assign(new Error('no'), fields)), 'unknown', JSON.stringify(fields))
})

test('a slip in the tool may have come after its request', () => {
  for (const slip of [() => null.id, () => JSON.parse('<html>')]) {
    assert.throws(slip, (error) => writeFailureOf(error) === 'unknown')
  }
})

test('of several tries, one that may have got through decides', () => {
  const errors = ['ECONNREFUSED', 'ECONNRESET'].map((code) => Object.assign(new Error('no'), { code }))
  assert.equal(writeFailureOf(new AggregateError(errors)), 'unknown')
  assert.equal(writeFailureOf(new AggregateError([errors[0], errors[0]])), 'failed')
})

test("the tool's own word counts most, also in a cause", () => {
  const saying = (error, unknownOutcome) => Object.assign(error, { unknownOutcome })
  assert.equal(writeFailureOf(saying(new TypeError('timeout'), false)), 'failed')
  assert.equal(writeFailureOf(new Error('no', { cause: saying(new Error('HTTP 400'), true) })), 'unknown')
})

test('an error that cannot be read is unknown, and one that is its own cause is read', () => {
  assert.equal(writeFailureOf(new Proxy({}, { get: () => assert.fail() })), 'unknown')
  const looped = new Error('no')
  assert.equal(writeFailureOf(Object.assign(looped, { cause: looped })), 'failed')
})

test('a reply can say that the write was not made', () => {
  for (const reply of [{ ok: false }, { success: false, id: 7 }, { error: 'no such user' }, new Error('no')])
    assert.equal(writeFailureInReply(reply), 'failed', JSON.stringify(reply))
  assert.equal(writeFailureInReply({ ok: false, error: 'timeout' }), 'unknown')
  assert.equal(writeFailureInReply({ status: 200, headers: {}, body: { ok: false } }), 'failed')
  assert.equal(writeFailureInReply('ERROR: duplicate key'), 'failed')
  assert.equal(writeFailureInReply({ statusCode: 502, headers: {}, body: '' }), 'unknown')
  assert.equal(writeFailureInReply({ errors: [{ message: 'no' }], data: null }), 'failed')
  assert.equal(writeFailureInReply({ errors: [{ message: 'no' }], data: { id: 7 } }), undefined)
  for (const reply of [
    null,
    'ok',
    [],
    { errors: ['row 3'] },
    { error: null },
    { id: 7, error: 'logged' },
    { status: 500, id: 7 },
  ])
    assert.equal(writeFailureInReply(reply), undefined, JSON.stringify(reply))
  assert.deepEqual(['Error: no', 'Errors: 0', `Error: ${'log '.repeat(200)}`].map(isErrorString), [
    true,
    false,
    false,
  ])
})
