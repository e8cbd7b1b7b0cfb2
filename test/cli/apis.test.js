// The config's `apis`.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { gateway, listen, scratch } from './command.js'

const operation = (operationId) => ({ operationId, responses: { 200: { description: 'Done' } } })
const DOCUMENT = {
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: '/v1' }],
  paths: {
    '/orders': { get: operation('listOrders'), post: operation('addOrder'), delete: operation('wipe') },
  },
}

test('an API comes from a URL or a file, with headers, filters, a rate and approval', async (t) => {
  const seen = []
  const { origin } = await listen(t, ({ method, url, headers }, response) => {
    seen.push(`${method} ${url} ${headers['x-key']}`)
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify(url === '/openapi.json' ? DOCUMENT : [1]))
  })
  const write = scratch(t)
  write('shop.json', { ...DOCUMENT, paths: { '/orders': { $ref: 'orders.json' } } })
  write('orders.json', DOCUMENT.paths['/orders'])
  const apis = {
    shop: {
      document: `${origin}/openapi.json`,
      headers: { 'X-Key': '${KEY}' },
      excludeTools: ['wipe'],
      requireApproval: 'writes',
      timeoutMs: 60_000,
      idempotencyHeader: 'Idempotency-Key',
      rate: { calls: 7, perMs: 1000 },
    },
    copy: { document: 'shop.json', baseUrl: `${origin}/v2`, includeTools: ['GET *'] },
    absent: { document: 'absent.json' },
  }
  const { client, run, stderr } = await gateway(t, write('config.json', { apis }), {
    env: { KEY: 'hush' },
    onElicit: () => ({ action: 'decline' }),
  })
  const [{ description }] = (await client.listTools()).tools
  assert.deepEqual(description.match(/(?<=declare function external_)\w+/g), [
    'shop_listOrders',
    'shop_addOrder',
    'copy_listOrders',
  ])
  assert.doesNotMatch(stderr(), /no effect/)
  assert.match(description, /7 calls per 1000 ms/)
  assert.match(stderr(), /API "absent" is left out: .*absent\.json does not exist/)

  assert.deepEqual(
    (await run('return [await external_shop_listOrders(), await external_copy_listOrders()]')).result,
    [[1], [1]],
  )
  assert.equal((await run('await external_shop_addOrder()')).error.name, 'ApprovalError')
  assert.deepEqual(seen, ['GET /openapi.json undefined', 'GET /v1/orders hush', 'GET /v2/orders undefined'])
})
