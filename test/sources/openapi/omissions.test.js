// A write never leaves without something that the program gave it, or that the document requires.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { failureOf, resultOf, runProgram } from '../../support/code-mode.js'
import {
  content,
  documentOf,
  INTEGER,
  object,
  operation,
  parameter,
  served,
  STRING,
  STRINGS,
} from './support.js'

const FORM = 'application/x-www-form-urlencoded'
const nullable = (schema) => ({ ...schema, nullable: true })
const fields = object({ amount: INTEGER, tags: STRINGS, note: nullable(STRING), meta: object({}) })
const filters = [
  parameter('ids', 'query', STRINGS),
  parameter('joined', 'query', STRINGS, { explode: false }),
  parameter('folder', 'query', nullable(STRING)),
  parameter('where', 'query', object({ owner: nullable(STRING) })),
  parameter('deep', 'query', object({ ids: STRINGS }), { style: 'deepObject' }),
  parameter('X-Tenant', 'header'),
]
const required = (name, schema, place = 'query') => parameter(name, place, schema, { required: true })
const defaults = [
  required('api-version', { ...STRING, default: '7' }),
  required('scope', { ...STRING, default: 'all' }),
]
const document = documentOf({
  '/refunds/{id}': {
    post: operation('refund', {
      requestBody: content(fields, FORM, { encoding: { meta: { style: 'deepObject' } } }),
    }),
    put: operation('replace', { requestBody: { required: true, ...content(fields) } }),
    patch: operation('attach', { requestBody: content(fields, 'multipart/form-data') }),
  },
  '/drafts': { parameters: filters, get: operation('list'), delete: operation('purge') },
  '/needed': { get: operation('needed', { parameters: [required('ids', STRINGS)] }) },
  '/lost': {
    parameters: [{ $ref: 'common.yaml#/Filter' }],
    get: operation('readLost'),
    delete: operation('lost'),
  },
  '/constant': {
    post: operation('constant', {
      parameters: [
        required('kind', { const: 'a' }),
        required('X-Mode', { enum: ['b'] }, 'header'),
        parameter('dry', 'query', { enum: [true] }),
      ],
    }),
  },
  '/default': { parameters: defaults, get: operation('readDefault'), delete: operation('wipeDefault') },
})

test('what a request would drop is refused before approval, with the right input', async (t) => {
  const { tools, requests } = await served(t, document, undefined, {
    headers: { 'X-Tenant': 'north' },
    requireApproval: 'writes',
  })
  for (const [call, message] of [
    ['refund({ id: 7, amount: 5 })', /\/amount would not be sent.*\{ id: 7, body: \{ amount: 5 \} \}/],
    ['refund({ id: 7, body: { note: "a" }, amount: 5 })', /\{ id: 7, body: \{ note: "a", amount: 5 \} \}/],
    ['replace({ id: 7, amount: 5 })', /\{ id: 7, body: \{ amount: 5 \} \}/],
    ['replace({ id: 7 })', /\/body is required. It takes \{ id, body: \{ amount, tags, note, meta \} \}/],
    ['refund({ id: 7, data: { amount: 5 } })', /\/data would not be sent.*It takes \{ id, body: \{ amount/],
    ['refund({ id: 7, body: { tags: [] } })', /\/body\/tags is null or empty/],
    ['refund({ id: 7, body: { meta: { a: {} } } })', /\/body\/meta\/a is null or empty/],
    ['attach({ id: 7, body: { note: null } })', /\/body\/note is null or empty/],
    ['purge({ older: 5 })', /\/older would not be sent/],
    ['purge({ body: { ids: ["a"] } })', /\/body would not be sent/],
    ['purge({ "X-Tenant": "south" })', /\/X-Tenant is set by the host/],
    ['purge({ ids: [] })', /\/ids is null or empty/],
    ['purge({ joined: [] })', /\/joined is null or empty/],
    ['purge({ folder: null })', /\/folder is null or empty/],
    ['purge({ where: {} })', /\/where is null or empty/],
    ['purge({ where: { owner: null } })', /\/where\/owner is null or empty/],
    ['purge({ deep: { ids: [] } })', /\/deep\/ids is null or empty/],
    ['needed({ ids: [] })', /\/ids is null or empty.*required/],
    ['lost()', /a parameter that cannot be read: common.yaml#\/Filter/],
    ['wipeDefault()', /\/scope is required/],
  ]) {
    const error = await failureOf({ tools, onApproval: assert.fail }, `await external_${call}`)
    assert.equal(error.name, 'ValidationError', call)
    assert.match(error.message, message)
  }
  await assert.rejects(tools.purge.execute({ older: 5 }), /would not be sent/)
  assert.deepEqual(requests, [])
})

test("a write is refused where a function of the host's sets the header that it gives", async (t) => {
  const { tools, requests } = await served(t, document, undefined, { headers: ({ headers }) => headers })
  const code = 'await external_purge({ "X-Tenant": "south" })'
  assert.match(
    (await runProgram({ tools }, code, { headers: { 'x-tenant': 'north' } })).error.message,
    /set by the host/,
  )
  await runProgram({ tools }, code, { headers: {} })
  assert.deepEqual(
    requests.map(({ headers }) => headers['x-tenant']),
    ['south'],
  )
})

test('a read goes without an empty filter, and says so', async (t) => {
  const { tools, requests } = await served(t, document)
  const { warnings } = await runProgram(
    { tools },
    'await external_list({ ids: [], folder: null }); await external_readLost()',
  )
  assert.deepEqual(
    requests.map(({ url }) => url),
    ['/drafts', '/lost'],
  )
  assert.match(warnings.join(), /^list: \/ids is null or empty.*went without it$/)
})

test('a required constant is sent unasked, and a default only for a read or a version', async (t) => {
  const { tools, requests } = await served(t, document)
  await resultOf(
    { tools },
    'await external_constant(); await external_readDefault(); await external_wipeDefault({ scope: "old" })',
  )
  assert.deepEqual(
    requests.map(({ url }) => url),
    ['/constant?kind=a', '/default?api-version=7&scope=all', '/default?api-version=7&scope=old'],
  )
  assert.equal(requests[0].headers['x-mode'], 'b')
})
