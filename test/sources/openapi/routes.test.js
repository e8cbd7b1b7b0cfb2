// Methods and paths: resource names, OpenAPI 3.2, and GETs that write.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { resultOf, runProgram } from '../../support/code-mode.js'
import {
  answer,
  content,
  documentOf,
  object,
  offline,
  operation,
  parameter,
  served,
  STRING,
  STRINGS,
} from './support.js'

const baseUrl = 'http://127.0.0.1'

test('a resource name keeps its slashes, however the document marks it', async () => {
  for (const [path, more, expected = '/v1/shops/7%20a'] of [
    ['/v1/{+id}'],
    ['/v1/{id+}'],
    ['/v1/{*id}'],
    ['/v1/{id=shops/*}:cancel', {}, '/v1/shops/7%20a:cancel'],
    ['/v1/{id:.*}'],
    ['/v1/{id}', { 'x-multi-segment': true }],
    ['/v1/{id}', { 'x-ms-skip-url-encoding': true }],
    ['/v1/{id}', { schema: { pattern: '^shops/[^/]+$' } }],
    ['/v1/{id}', { description: 'Format: `shops/{shop}`.' }],
    ['/v1/{id}', { schema: { pattern: '^[a-z/]+$' } }, '/v1/shops%2F7%20a'],
    ['/v1/:id', {}, '/v1/shops%2F7%20a'],
  ]) {
    const get = operation('get', { parameters: [parameter('id', 'path', STRING, more)] })
    const { tools, urls } = await offline(documentOf({ [path]: { get } }), { baseUrl })
    await tools.get.execute({ id: 'shops/7 a' })
    assert.deepEqual(
      [urls, Object.keys(tools.get.inputSchema.properties)],
      [[baseUrl + expected], ['id']],
      path,
    )
  }
})

test('its slashes lead to no other operation', async () => {
  const paths = {
    '/v1/{+name}': { delete: operation('drop') },
    '/v1/{+parent}/orders': { delete: operation('dropOrders') },
    '/v1/keys/{id}': { delete: operation('dropKey') },
  }
  const { tools, urls } = await offline(documentOf(paths), { baseUrl, include: ['drop'] })
  for (const [name, message] of [
    ['shops/7/orders', /another operation, dropOrders/],
    ['keys/1', /another operation, dropKey/],
    ['shops/7/orders/', /empty segment/],
    ['shops//orders/1', /empty segment/],
    ['shops/../../admin', /"\.\."/],
  ]) {
    await assert.rejects(tools.drop.execute({ name }), message)
  }
  await tools.drop.execute({ name: '/shops/7/orders/1?a#b:c' })
  assert.deepEqual(urls, [`${baseUrl}/v1/shops/7/orders/1%3Fa%23b%3Ac`])
})

test('OpenAPI 3.2 is read whole', async (t) => {
  const whole = (type) => ({
    name: 'filter',
    in: 'querystring',
    required: true,
    ...content(object({ state: STRINGS }), type),
  })
  const item = {
    query: operation('find', {
      requestBody: { content: { 'application/json': { $ref: '#/components/mediaTypes/Terms' } } },
    }),
    additionalOperations: {
      COPY: operation('copy', { parameters: [parameter('at', 'cookie', STRING, { style: 'cookie' })] }),
    },
    delete: operation('purge', { parameters: [whole('application/x-www-form-urlencoded')] }),
    get: operation('list', { parameters: [whole('application/json')] }),
  }
  const components = { mediaTypes: { Terms: { schema: object({ word: STRING }) } } }
  const { tools, requests } = await served(t, documentOf({ '/a': item }, { openapi: '3.2.0', components }))
  await resultOf(
    { tools },
    `await external_find({ body: { word: 'tea' } }); await external_copy({ at: 'a/b' })
     await external_purge({ filter: { state: ['a b', 'c'] } }); await external_list({ filter: { state: [] } })`,
  )
  await assert.rejects(tools.purge.execute({ filter: {} }), /null or empty/)
  await assert.rejects(tools.copy.execute({ at: 'a; admin=1' }), /without ";"/)
  assert.deepEqual(
    requests.map(({ method, url, body, headers }) => [method, url, body || headers.cookie]),
    [
      ['QUERY', '/a', '{"word":"tea"}'],
      ['COPY', '/a', 'at=a/b'],
      ['DELETE', '/a?state=a%20b&state=c', undefined],
      ['GET', `/a?${encodeURIComponent('{"state":[]}')}`, undefined],
    ],
  )
  assert.deepEqual([tools.find.readOnly, tools.copy.readOnly], [true, false])
  assert.deepEqual(tools.find.inputSchema.properties.body, object({ word: STRING }))
})

test('a GET whose name or path says that it writes is a write', async (t) => {
  const cases = [
    ['/auth.revoke', 'auth_revoke', false],
    ['/users/{id}/delete', 'getUsersIdDelete', false],
    ['/logout.json', undefined, false],
    ['/api', 'sendMessage', false],
    ['/pay-runs', 'getPayRuns', true],
    ['/orders/{id}/refund', 'getRefund', true],
    ['/deploy-keys', undefined, true],
    ['/uploads/{id}', 'uploadSessionsOne', true, 'Gets an upload session'],
  ]
  const paths = cases.map(([path, id, , summary]) => [path, { get: operation(id, { summary }) }])
  const document = documentOf(Object.fromEntries(paths))
  const { tools } = await offline(document, { requireApproval: 'writes' })
  assert.deepEqual(
    Object.values(tools).map(({ readOnly, requireApproval }) => [readOnly, requireApproval]),
    cases.map(([, , reads]) => [reads, !reads]),
  )
  const failing = await served(t, document, (_request, response) => answer(response, 500, {}))
  const { writes } = await runProgram({ tools: failing.tools }, 'await external_sendMessage()')
  assert.deepEqual([writes[0].state, failing.requests.length], ['unknown', 1])
})
