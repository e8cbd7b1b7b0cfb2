import assert from 'node:assert/strict'
import { test } from 'node:test'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'

const TOKEN = { Authorization: 'Bearer made-up-token' }

/** Gives the URLs that one call asked for, its error and the set-up's warnings. Nothing leaves the process. */
async function callWith(servers, { ofOperation, ...options } = {}) {
  const listed = (list) => list?.map((url) => (typeof url === 'string' ? { url } : url))
  const get = { operationId: 'me', servers: listed(ofOperation) }
  const document = { openapi: '3.0.3', servers: listed(servers), paths: { '/me': { get } } }
  const [urls, warnings] = [[], []]
  const { me } = await toolsFromOpenApi(document, {
    headers: TOKEN,
    fetch: async (url) => (urls.push(url), Response.json({})),
    onWarning: (warning) => warnings.push(warning),
    ...options,
  })
  const error = await me.execute().then(
    () => undefined,
    ({ message }) => message,
  )
  return { urls, error, warnings }
}

test('a host that the document also lists under https is called over https', async () => {
  const scheme = { default: 'http', enum: ['http', 'https'] }
  for (const [servers, options] of [
    [['http://api.invalid/v1', 'https://api.invalid/v1']],
    [['http://api.invalid:8080/v1/', 'https://other.invalid/v1', 'https://api.invalid/v1']],
    [['http://api.invalid/v1', 'https://api.invalid/v2']],
    [[{ url: '{scheme}://api.invalid/v1', variables: { scheme } }]],
    [['//api.invalid/v1']],
    [['https://api.invalid'], { ofOperation: ['http://api.invalid/v1'] }],
    [['http://api.invalid/v1'], { documentUrl: 'https://api.invalid/openapi.json' }],
  ]) {
    const expected = { urls: ['https://api.invalid/v1/me'], error: undefined, warnings: [] }
    assert.deepEqual(await callWith(servers, options), expected)
  }
})

test('credentials go neither in clear nor to another host, when the https server is another one', async () => {
  const servers = ['http://sandbox.invalid', 'https://live.invalid']
  const { urls, error } = await callWith(servers)
  assert.deepEqual(urls, [])
  assert.match(error, /plain http.*baseUrl/)
  assert.deepEqual((await callWith(servers, { headers: {} })).urls, ['http://sandbox.invalid/me'])
  const chosen = await callWith(servers, { baseUrl: 'http://sandbox.invalid' })
  assert.deepEqual(chosen, { urls: ['http://sandbox.invalid/me'], error: undefined, warnings: [] })
})

test('a local server stays first, and the only server is used with a warning', async () => {
  const local = await callWith(['http://localhost:3000', 'https://live.invalid'])
  assert.deepEqual(local, { urls: ['http://localhost:3000/me'], error: undefined, warnings: [] })
  const only = await callWith(['http://billing.invalid'])
  assert.deepEqual(only.urls, ['http://billing.invalid/me'])
  assert.match(only.warnings.join(), /plain http/)
})
