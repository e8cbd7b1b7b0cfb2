// Documents that are read from a URL, with the files that they refer to.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { declarationsOf } from '../../../bench/lib/declarations.js'
import { documentOf, offline, operation, recordingServer } from './support.js'

const FILES = {
  'api/shop.yaml': `openapi: 3.0.3
paths: { /orders: { $ref: paths/my orders.yaml } }
components: { parameters: { State: { name: state, in: query, schema: { $ref: 'common.json#/State' } } } }`,
  'api/paths/my orders.yaml': `post:
  operationId: order
  parameters: [{ $ref: '../shop.yaml#/components/parameters/State' }]
  requestBody: { content: { application/json: { schema: { $ref: ../schemas/Item.yaml }, example: { $ref: absent.json } } } }`,
  'api/common.json': '\ufeff{ "State": { "$ref": "#/Open" }, "Open": { "enum": ["open"] } }',
  'api/schemas/Item.yaml': `properties: { kind: { type: string }, example: { $ref: Item.yaml } }
discriminator: { propertyName: kind, mapping: { book: Book.yaml } }`,
  'api/schemas/Book.yaml': 'allOf: [{ $ref: Item.yaml }, { properties: { isbn: { type: string } } }]',
}

function folderWith(t, files) {
  const folder = mkdtempSync(join(tmpdir(), 'openapi #'))
  t.after(() => rmSync(folder, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

function assertWhole({ tools, warnings }) {
  assert.deepEqual(warnings, [])
  const declarations = declarationsOf(tools)
  for (const part of [/state\?: ("open"|Open|State)/, /isbn\?: string/, /example\?: AnyItem/])
    assert.match(declarations, part)
}

const referringTo = (...references) =>
  JSON.stringify(
    documentOf({ '/a': { get: operation('a', { parameters: references.map(($ref) => ({ $ref })) }) } }),
  )
const PARAMETER = '{ "name": "secret", "in": "query" }'

test('the files beside a local document are read', async (t) => {
  assertWhole(
    await offline(pathToFileURL(join(folderWith(t, FILES), 'api/shop.yaml')), {
      baseUrl: 'http://127.0.0.1',
    }),
  )
})

test('nothing outside its folder is, and each file that is left out is named with the reason', async (t) => {
  const server = await recordingServer(t)
  const folder = folderWith(t, {
    'api/a.json': referringTo(
      '../api-2/p.json',
      'link.json',
      `${server.url}/p.json`,
      'absent.json',
      'broken.yaml',
    ),
    'api/broken.yaml': 'a: [',
    'api-2/p.json': PARAMETER,
  })
  symlinkSync(join(folder, 'api-2/p.json'), join(folder, 'api/link.json'))
  const { tools, warnings } = await offline(pathToFileURL(join(folder, 'api/a.json')), {
    baseUrl: server.url,
    fetch: undefined,
  })
  assert.deepEqual([tools.a.inputSchema.properties, server.requests], [{}, []])
  assert.equal(warnings.join().match(/outside the document's folder/g).length, 3)
  assert.match(
    warnings.join(),
    /absent\.json \(it does not exist\), broken\.yaml \(it is neither JSON nor YAML/,
  )
  await assert.rejects(toolsFromOpenApi(pathToFileURL(folder)), /is not a file/)
})

test('the files on the same origin are fetched, with the credentials only if they are needed', async (t) => {
  const { url, requests } = await recordingServer(t, ({ url, headers }, response) => {
    if (url === '/latest') response.writeHead(302, { location: '/api/shop.yaml' }).end()
    else if (url.endsWith('.json') && !headers.authorization) response.writeHead(401).end()
    else response.end(FILES[decodeURI(url.slice(1))])
  })
  assertWhole(
    await offline(new URL('/latest', url), {
      baseUrl: url,
      headers: { Authorization: 'a' },
      fetch: undefined,
    }),
  )
  assert.deepEqual(
    requests.filter(({ url, headers }) => headers.authorization && url !== '/latest').map(({ url }) => url),
    ['/api/common.json'],
  )
})

test('a document on the web reads no other origin and no local file, and fails whole while a file is unavailable', async (t) => {
  const other = await recordingServer(t, (_request, response) => response.end(PARAMETER))
  const local = pathToFileURL(join(folderWith(t, { 'p.json': PARAMETER }), 'p.json')).href
  const { url } = await recordingServer(t, ({ url }, response) => {
    if (url === '/a.json') response.end(referringTo(`${other.url}/p.json`, 'moved.json', local))
    else if (url === '/b.json') response.end(referringTo('busy.json'))
    else response.writeHead(url === '/busy.json' ? 503 : 302, { location: `${other.url}/p.json` }).end()
  })
  const { tools, warnings } = await offline(new URL('/a.json', url), { fetch: undefined })
  assert.deepEqual([tools.a.inputSchema.properties, other.requests], [{}, []])
  assert.equal(warnings.join().match(/another origin/g).length, 3)
  await assert.rejects(toolsFromOpenApi(new URL('/b.json', url)), {
    message: /needs busy\.json, which was answered with HTTP 503/,
    retryable: true,
  })
})
