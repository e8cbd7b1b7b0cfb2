// A program's text stays text, and the host's credentials stay the host's.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { runProgram } from '../../support/code-mode.js'
import {
  answer,
  content,
  documentOf,
  offline,
  operation,
  parameter,
  recordingServer,
  served,
  STRING,
} from './support.js'

const TOKEN = 'sk/live+0123456789'
const headers = { Authorization: `Bearer ${TOKEN}`, 'X-Tenant': 'acme-north', Cookie: 'sid=abcdefgh123' }
const parameters = [
  parameter('id', 'path'),
  parameter('filter', 'query', {}),
  parameter('X-Note', 'header'),
  parameter('x-tenant', 'header', STRING, { required: true }),
  parameter('Host', 'header'),
  parameter('Authorization', 'header'),
  parameter('sid', 'cookie'),
  parameter('theme', 'cookie'),
]
const document = documentOf({
  '/items/{id}': { parameters, get: operation('get'), post: operation('post', { requestBody: content({}) }) },
})

test('no argument leaves its place in the URL', async (t) => {
  const { url, requests } = await recordingServer(t)
  const tools = await toolsFromOpenApi(document, { baseUrl: `${url}/v1/?api_key=k`, headers })
  for (const id of ['', '.', '..', '../admin', 'a/../..', '..\\admin', '..;', '\ud800', undefined]) {
    await assert.rejects(tools.get.execute({ id }), { name: 'ValidationError' }, JSON.stringify(id))
  }
  await assert.rejects(
    tools.get.execute({ id: 'a', filter: { api_key: 'mine' } }),
    /must not have the key "api_key"/,
  )
  assert.equal(requests.length, 0)
  for (const id of ['//localhost/a', 'a?b=1#c', '%2e%2e', '{id}$&', 'a..b']) {
    await tools.get.execute({ id })
    assert.equal(requests.at(-1).url, `/v1/items/${encodeURIComponent(id)}?api_key=k`)
  }
})

for (const [kind, given] of [
  ['a record', headers],
  ['a function', async (context) => context.headers],
]) {
  test(`no argument adds a header or overrides those of ${kind}`, async (t) => {
    const { tools, requests, url } = await served(t, document, undefined, { headers: given })
    const code = `await external_get({ id: 'a' })
      await external_get({ id: 'a', 'x-tenant': 'other', Host: 'other', Authorization: 'mine', sid: 'mine', theme: 'a; sid=mine', 'X-New': '1' })
      return await external_get({ id: 'a', 'X-Note': 'a\\r\\nX-New: 1' }).catch((error) => error.message)`
    const outcome = await runProgram({ tools }, code, { headers })
    assert.match(outcome.result, /X-Note is sent as a header/)
    assert.equal(requests.length, 2)
    const sent = requests[1].headers
    assert.deepEqual(
      [sent.authorization, sent['x-tenant'], sent.host, sent.cookie, sent['x-new']],
      [
        headers.Authorization,
        'acme-north',
        new URL(url).host,
        'sid=abcdefgh123; theme=a%3B%20sid%3Dmine',
        undefined,
      ],
    )
  })
}

test('credentials follow a redirect only within their origin', async (t) => {
  const other = await recordingServer(t, (_request, response) =>
    response.writeHead(302, { location: `${url}/back` }).end(),
  )
  const respond = (request, response) => {
    const location = { '/items/a': '/moved', '/moved': `${other.url}/file` }[request.url]
    answer(response, location ? 307 : 200, 'there', location && { location })
  }
  const { tools, requests, url } = await served(t, document, respond, { headers })
  assert.equal(await tools.get.execute({ id: 'a' }), 'there')
  const secretsOf = ({ headers }) =>
    [headers.authorization, headers['x-tenant'], headers.cookie].filter(Boolean).length
  assert.deepEqual([...requests, ...other.requests].map(secretsOf), [3, 3, 0, 0])

  await assert.rejects(tools.post.execute({ id: 'a', body: 1 }), { status: 307 })
  assert.deepEqual([requests.at(-1).url, requests.at(-1).body, other.requests.length], ['/moved', '1', 1])
})

test('a server that quotes credentials gives them to no program, error, event or trace', async (t) => {
  const respond = (request, response) => {
    const quoted = {
      [TOKEN]: request.headers.authorization,
      link: encodeURIComponent(TOKEN),
      cookie: request.headers.cookie,
      tenant: 'acme-north',
    }
    response.writeHead(request.method === 'GET' ? 200 : 401, {
      'content-type': 'application/json',
      'x-echo': TOKEN,
      'set-cookie': 'sid=0123456789',
    })
    response.end(JSON.stringify(quoted).replaceAll('/', '\\/'))
  }
  const { tools } = await served(t, document, respond, { headers })
  const seen = []
  const outcome = await runProgram(
    { tools, onEvent: (event) => seen.push(event), onTrace: (trace) => seen.push(trace) },
    `console.log(JSON.stringify(await external_get.raw({ id: 'a' })))
     await external_post({ id: 'a' }).catch((error) => { console.log(JSON.stringify(error.body)); throw error })`,
  )
  assert.match(outcome.error.message, /HTTP 401.*Bearer \[redacted\]/)
  assert.match(outcome.logs[0], /"tenant":"acme-north"/)
  assert.doesNotMatch(inspect([outcome, seen, tools], { depth: null }), /0123456789|abcdefgh123/)
})

test('nor does a fetch that fails, or a header that is broken', async () => {
  const fetch = async (_url, init) => {
    throw Object.assign(new Error(`No luck with ${init.headers.authorization}`), { init })
  }
  const { tools } = await offline(document, { baseUrl: 'http://127.0.0.1', headers, fetch })
  const errors = await Promise.all(
    [
      tools.get.execute({ id: 'a' }),
      offline(document, { headers: { Authorization: `a\n${TOKEN}` } }),
      offline(document, { baseUrl: 'http://me:0123456789@127.0.0.1' }),
    ].map((promise) => promise.then(assert.fail, (error) => error)),
  )
  assert.match(
    errors.join(),
    /No luck with Bearer \[redacted\].*"Authorization" has a character.*must not hold a user/,
  )
  assert.doesNotMatch(inspect(errors, { depth: null }), /0123456789/)
})

test('a reference out of the document is not followed', async (t) => {
  const { url, requests } = await recordingServer(t)
  const file = new URL('../../../package.json', import.meta.url).href
  const post = operation('post', {
    parameters: [{ $ref: `${url}/parameter.json` }],
    requestBody: content({ $ref: '#/components/schemas/Far' }),
    responses: { 200: content({ $ref: file }) },
  })
  const components = { schemas: { Far: { $ref: `${url}/far.json` } } }
  const { tools, warnings } = await offline(
    documentOf({ '/a': { post }, '/b': { $ref: `${url}/b.json` } }, { components }),
    { baseUrl: url },
  )
  assert.deepEqual([tools.post.inputSchema.properties, tools.post.outputSchema], [{ body: {} }, undefined])
  assert.match(warnings.join(), /not followed: .*b\.json.*parameter\.json.*Far.*package\.json/)
  assert.equal(requests.length, 0)
})
