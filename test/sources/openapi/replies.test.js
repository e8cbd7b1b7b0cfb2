import assert from 'node:assert/strict'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { gate, resultOf, runProgram } from '../../support/code-mode.js'
import { answer, documentOf, INTEGER, object, operation, replying, served } from './support.js'

const counted = replying(object({ count: INTEGER }, { required: ['count'] }))
const document = documentOf({
  '/any': { get: operation('any'), head: operation('head'), post: operation('post') },
  '/counted': { get: operation('counted', counted) },
})

test('a body arrives by its type', async (t) => {
  const cases = [
    ['any', 'application/problem+json', '\ufeff{"a":1}', { a: 1 }],
    ['any', 'application/json', '', null],
    ['any', 'text/plain', '{"a":1}', '{"a":1}'],
    ['any', 'text/csv; charset=iso-8859-1', Buffer.from([0xe9]), 'é'],
    ['any', 'application/xml', '<a/>', '<a/>'],
    ['any', 'image/png', Buffer.from([0, 255]), { mimeType: 'image/png', base64: 'AP8=' }],
    ['any', undefined, Buffer.from([0, 255]), { mimeType: 'application/octet-stream', base64: 'AP8=' }],
    ['any', undefined, '{"a":1}', { a: 1 }],
    ['head', 'application/json', '', null],
    ['counted', 'text/plain', '{"count":1}', { count: 1 }],
  ]
  const { tools } = await served(t, document, (_request, response, number) => {
    const [, type, body] = cases[number - 1]
    response.writeHead(200, type && { 'content-type': type }).end(body)
  })
  for (const [id, type, , expected] of cases) assert.deepEqual(await tools[id].execute(), expected, type)
})

test('raw has the status and the headers, and an error the status, the body and the wait', async (t) => {
  const { tools } = await served(t, document, ({ method }, response) => {
    const dates = { date: 'Mon, 01 Jan 2024 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2024 00:00:07 GMT' }
    if (method === 'GET') answer(response, 201, { count: 1 }, { link: '<next>' })
    else answer(response, 409, { why: 'no' }, dates)
  })
  const result = await resultOf(
    { tools },
    `const { status, headers, body } = await external_counted.raw()
     const error = await external_post().catch((error) => error)
     return [status, headers.link, body, error.name, error.status, error.body, error.retryAfterMs]`,
  )
  assert.deepEqual(result, [201, '<next>', { count: 1 }, 'HttpError', 409, { why: 'no' }, 7000])
})

test('a reply that breaks its schema, or is no JSON, arrives with a warning', async (t) => {
  const { tools } = await served(t, document, ({ url }, response) => {
    response.setHeader('content-type', 'application/json').end(url === '/any' ? '{oops' : '{"count":"many"}')
  })
  const { result, warnings } = await runProgram(
    { tools },
    'return [await external_counted(), await external_any()]',
  )
  assert.deepEqual(result, [{ count: 'many' }, '{oops'])
  assert.match(warnings.join('\n'), /counted.*\/count/)
  assert.match(warnings.join('\n'), /any: its reply is not the JSON/)
})

test('an endless or inflating reply is cut off, once, and its write is done', async (t) => {
  const closed = gate()
  const { tools, requests } = await served(t, document, ({ method }, response) => {
    if (method === 'GET')
      return response.setHeader('content-encoding', 'gzip').end(gzipSync(Buffer.alloc(1e6)))
    const pour = () => response.write(Buffer.alloc(1 << 16), (error) => error || setImmediate(pour))
    response.on('close', closed.open)
    pour()
  })
  const outcome = await runProgram(
    { tools, limits: { maxToolResultBytes: 10_000 } },
    'await external_any().catch((error) => console.log(error.message)); await external_post()',
  )
  assert.match(outcome.logs[0], /larger than 10000 bytes/)
  assert.match(outcome.error.message, /larger than 10000 bytes/)
  assert.deepEqual([outcome.writes.map(({ state }) => state), requests.length], [['done'], 2])
  await closed.opened
})
