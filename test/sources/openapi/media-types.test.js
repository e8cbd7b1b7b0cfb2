// Operations that take or give more than one media type.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fetch as undiciFetch } from 'undici'
import { declarationsOf } from '../../../bench/lib/declarations.js'
import { failureOf, resultOf, runProgram } from '../../support/code-mode.js'
import { answer, documentOf, FILE, INTEGER, object, operation, parameter, served, STRING } from './support.js'

const JSON_TYPE = 'application/json'
const MULTIPART = 'multipart/form-data'
const [JSON_PATCH, MERGE_PATCH, STRATEGIC] = ['json', 'merge', 'strategic-merge'].map(
  (kind) => `application/${kind}-patch+json`,
)
const APPLY = 'application/apply-patch+yaml'
const contentOf = (schemas) => ({
  content: Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [type, { schema }])),
})
const alike = (schema, ...types) => Object.fromEntries(types.map((type) => [type, schema]))
const RECORD = object({ count: INTEGER })

const BODIES = {
  cluster: alike({ type: 'object' }, APPLY, JSON_PATCH, MERGE_PATCH, STRATEGIC),
  onlyOps: { [JSON_PATCH]: { type: 'object' } },
  dotnet: alike(RECORD, JSON_PATCH, JSON_TYPE, 'text/json', 'application/*+json', 'application/xml'),
  shared: alike(
    object({ title: STRING, file: FILE }),
    JSON_TYPE,
    'application/x-www-form-urlencoded',
    MULTIPART,
  ),
  either: {
    [JSON_TYPE]: object({ url: STRING }),
    [MULTIPART]: object({ file: FILE }),
    'text/csv': STRING,
    'application/pdf': FILE,
  },
  unsaid: alike(object({ file: {} }), JSON_TYPE, MULTIPART),
  markup: { 'text/csv': STRING, 'application/xml': RECORD },
  image: alike(FILE, 'image/png', 'image/jpeg'),
  lines: { 'application/x-ndjson': RECORD },
}
const bodies = documentOf(
  Object.fromEntries(
    Object.entries(BODIES).map(([id, schemas]) => [
      `/${id}`,
      { patch: operation(id, { requestBody: contentOf(schemas) }) },
    ]),
  ),
)

test("a body's type follows its value", async (t) => {
  const ops = [{ op: 'remove', path: '/a' }]
  const cases = [
    ['cluster', { body: { a: 1 } }, MERGE_PATCH, '{"a":1}'],
    ['cluster', { body: ops }, JSON_PATCH, JSON.stringify(ops)],
    ['cluster', { body: { a: 1 }, 'Content-Type': STRATEGIC }, STRATEGIC, '{"a":1}'],
    ['cluster', { body: { a: 1 }, 'Content-Type': APPLY }, APPLY, '{"a":1}'],
    ['onlyOps', { body: ops }, JSON_PATCH, JSON.stringify(ops)],
    ['dotnet', { body: { count: 1 } }, JSON_TYPE, '{"count":1}'],
    ['shared', { body: { title: 'a' } }, JSON_TYPE, '{"title":"a"}'],
    ['shared', { body: { file: { text: 'hi', filename: 'a.txt' } } }, MULTIPART, 'filename="a.txt"'],
    ['either', { body: { url: 'a' } }, JSON_TYPE, '{"url":"a"}'],
    ['either', { body: { file: 'hi' } }, MULTIPART, '\r\nhi\r\n'],
    ['either', { body: 'a,b' }, 'text/csv', 'a,b'],
    ['either', { body: { base64: btoa('%PDF') } }, 'application/pdf', '%PDF'],
    ['unsaid', { body: { file: { text: 'hi', filename: 'a.txt' } } }, MULTIPART, 'filename="a.txt"'],
    ['markup', { body: '<a/>' }, 'application/xml', '<a/>'],
    ['markup', { body: 'a,b' }, 'text/csv', 'a,b'],
    ['image', { body: { text: 'x', mimeType: 'image/jpeg' } }, 'image/jpeg', 'x'],
    ['image', { body: { text: 'x', filename: 'a.JPG' } }, 'image/jpeg', 'x'],
    ['lines', { body: [{ count: 1 }, { count: 2 }] }, 'application/x-ndjson', '{"count":1}\n{"count":2}\n'],
  ]
  // This `fetch` knows no `FormData` but its own.
  const { tools, requests } = await served(t, bodies, undefined, { fetch: undiciFetch })
  const { error, warnings } = await runProgram(
    { tools },
    cases.map(([id, input]) => `await external_${id}(${JSON.stringify(input)})`).join('\n'),
  )
  assert.deepEqual([error, warnings], [undefined, undefined])
  cases.forEach(([id, , type, text], index) => {
    assert.equal(requests[index].headers['content-type'].split(';')[0], type, id)
    assert.ok(requests[index].body.includes(text), requests[index].body)
  })
})

test('a value that fits no type, or several that differ, is refused', async (t) => {
  const { tools, requests } = await served(t, bodies)
  for (const [call, message] of [
    ['onlyOps({ body: { a: 1 } })', /must be an array/],
    [`cluster({ body: { a: 1 }, 'Content-Type': '${JSON_PATCH}' })`, /a list like \[\{ op, path, value \}\]/],
    [`dotnet({ body: '{"count":1}' })`, /must be an object/],
    ['image({ body: "x" })', /mimeType out of image\/png, image\/jpeg/],
    ['image({ body: { text: "x", mimeType: "image/gif" } })', /mimeType out of/],
  ]) {
    assert.match((await failureOf({ tools }, `await external_${call}`)).message, message)
  }
  assert.deepEqual(requests, [])
})

const REPLIES = {
  report: { 'application/pdf': undefined, 'application/xml': RECORD },
  table: { 'text/csv': STRING, [JSON_TYPE]: RECORD },
  twins: alike(RECORD, 'application/xml', 'text/json', JSON_TYPE),
  variants: { [JSON_TYPE]: RECORD, 'application/vnd.shop.diff': STRING },
  download: { 'application/octet-stream': FILE },
  anyFile: { '*/*': FILE },
  text: { 'text/csv': STRING },
}
const VERSION = 'application/vnd.shop.v2+json'
const replies = documentOf({
  ...Object.fromEntries(
    Object.entries(REPLIES).map(([id, schemas]) => [
      `/${id}`,
      { get: operation(id, { responses: { 200: contentOf(schemas) } }) },
    ]),
  ),
  '/versioned': {
    get: operation('versioned', {
      parameters: [parameter('Accept', 'header', { enum: [VERSION] }, { required: true })],
    }),
  },
})

test('every reply type is accepted, and arrives as it is declared', async (t) => {
  const bytes = (mimeType, text) => ({ mimeType, base64: btoa(text) })
  const cases = [
    [
      'report()',
      'application/xml, application/pdf;q=0.5',
      'application/pdf',
      '%PDF',
      bytes('application/pdf', '%PDF'),
    ],
    ['report()', 'application/xml, application/pdf;q=0.5', 'application/xml', '<a/>', '<a/>'],
    ['table()', 'application/json, text/csv;q=0.5', JSON_TYPE, '{"count":1}', { count: 1 }],
    ['table({ Accept: "text/csv" })', 'text/csv', 'text/csv', 'a,b', 'a,b'],
    ['twins()', 'application/json, application/xml;q=0.5', JSON_TYPE, '{}', {}],
    ['variants()', JSON_TYPE, JSON_TYPE, '{}', {}],
    [
      'variants({ Accept: "application/vnd.shop.diff" })',
      'application/vnd.shop.diff',
      'application/vnd.shop.diff',
      '+a',
      '+a',
    ],
    ['versioned()', VERSION, VERSION, '{}', {}],
    ['download()', 'application/octet-stream', JSON_TYPE, '{"v": 1.10}', bytes(JSON_TYPE, '{"v": 1.10}')],
    ['download()', 'application/octet-stream', 'text/plain', '', bytes('text/plain', '')],
    ['anyFile()', '*/*', 'text/plain; charset=utf-8', 'a\r\n', bytes('text/plain', 'a\r\n')],
    ['text()', 'text/csv', 'application/vnd.ms-excel', 'a,b', 'a,b'],
    ['text()', 'text/csv', JSON_TYPE, '[1.10]', '[1.10]'],
  ]
  const { tools, requests } = await served(t, replies, (_request, response, number) => {
    const [, , type, body] = cases[number - 1]
    response.setHeader('content-type', type).end(body)
  })
  const { result, warnings } = await runProgram(
    { tools },
    `return [${cases.map(([call]) => `await external_${call}`)}]`,
  )
  assert.deepEqual([result, warnings], [cases.map((row) => row[4]), undefined])
  assert.deepEqual(
    requests.map(({ headers }) => headers.accept),
    cases.map((row) => row[1]),
  )
  assert.match(declarationsOf([tools.report]), /Promise<string \| \{\s+mimeType/)
  assert.deepEqual(tools.twins.outputSchema, RECORD)
})

test('the type check lets a program read the JSON of a reply that could also be text', async (t) => {
  const { tools } = await served(t, replies, (_request, response) => answer(response, 200, { count: 1 }))
  assert.equal(await resultOf({ tools, checks: { types: true } }, 'return (await external_table()).count'), 1)
})

test('bytes that are not the text they claim to be arrive as bytes, with a warning', async (t) => {
  const { tools } = await served(t, replies, (_request, response) =>
    response.setHeader('content-type', 'text/csv').end(Buffer.from('é', 'latin1')),
  )
  const { result, warnings } = await runProgram({ tools }, 'return external_text()')
  assert.deepEqual(result, { mimeType: 'text/csv', base64: '6Q==' })
  assert.match(warnings.join(), /text: its reply is not UTF-8 text/)
})

test('a GET keeps its body, also through a redirect', async (t) => {
  const document = documentOf({
    '/search': { get: operation('search', { requestBody: contentOf({ [JSON_TYPE]: RECORD }) }) },
  })
  const { tools, requests } = await served(t, document, (_request, response, number) =>
    response.writeHead(number === 1 ? 307 : 200, { location: '/v2/search' }).end(),
  )
  await resultOf({ tools }, 'await external_search({ body: { count: 1 } })')
  assert.deepEqual(
    requests.map(({ method, url, body }) => `${method} ${url} ${body}`),
    ['GET /search {"count":1}', 'GET /v2/search {"count":1}'],
  )
})
