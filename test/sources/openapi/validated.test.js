// Requests, as a server reads them that checks them against the same document with a library of its own.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import express from 'express'
import { middleware } from 'express-openapi-validator'
import { failureOf, resultOf } from '../../support/code-mode.js'
import {
  content,
  documentOf,
  FILE,
  INTEGER,
  listen,
  object,
  operation,
  parameter,
  STRING,
  STRINGS,
} from './support.js'

const POINT = object({ x: INTEGER, label: STRING })
const INTEGERS = { type: 'array', items: INTEGER }
const HARD = 'a b&c=d/é?#%2F+"😀'

/** Place, style, explode, schema, value. This validator reads no `label` or `matrix`: see styles.test.js. */
const PARAMETERS = [
  ['path', 'simple', false, STRING, HARD],
  ['path', 'simple', false, INTEGERS, [1, 2]],
  ['query', 'form', true, STRING, HARD],
  ['query', 'form', true, { type: 'boolean' }, false],
  ['query', 'form', true, STRINGS, [HARD, 'a,b']],
  ['query', 'form', false, INTEGERS, [0, 2]],
  ['query', 'form', true, POINT, { x: 1, label: HARD }],
  ['query', 'spaceDelimited', false, STRINGS, ['a', 'b']],
  ['query', 'pipeDelimited', false, STRINGS, ['a b', 'c']],
  [
    'query',
    'deepObject',
    true,
    object({ at: POINT, tags: STRINGS }),
    { at: { x: 1, label: HARD }, tags: ['a'] },
  ],
  ['query', 'content', undefined, POINT, { x: 1, label: HARD }],
  ['header', 'simple', false, STRING, 'a b; c=é'],
  ['header', 'simple', false, INTEGERS, [1, 2]],
  ['cookie', 'form', true, STRING, `${HARD}; admin=1`],
  ['cookie', 'form', false, INTEGERS, [1, 2]],
]
const FORM = object({ name: STRING, tags: STRINGS, at: POINT }, { required: ['name'] })
const form = { name: `${HARD}\n2`, tags: ['a', 'b'], at: { x: 1, label: HARD } }
/** Media type, schema, encoding, value. */
const BODIES = [
  ['application/json', FORM, undefined, form],
  ['application/merge-patch+json', FORM, undefined, form],
  ['application/x-www-form-urlencoded', FORM, { at: { style: 'deepObject', explode: true } }, form],
  ['multipart/form-data', FORM, undefined, form],
  ['text/plain', STRING, undefined, `${HARD}\n`],
]

const paths = {}
PARAMETERS.forEach(([place, style, explode, schema], index) => {
  const declared =
    style === 'content'
      ? { name: 'v', in: place, ...content(schema) }
      : parameter('v', place, schema, { style, explode })
  paths[`/p${index}${place === 'path' ? '/{v}' : ''}`] = {
    get: operation(`p${index}`, { parameters: [declared] }),
  }
})
const post = (id, media) => ({ post: operation(id, { requestBody: { required: true, ...media } }) })
BODIES.forEach(([type, schema, encoding], index) => {
  paths[`/b${index}`] = post(`b${index}`, content(schema, type, encoding && { encoding }))
})
const files = object({ cover: FILE, pages: { type: 'array', items: FILE } })
paths['/files'] = post(
  'files',
  content(files, 'multipart/form-data', { encoding: { cover: { contentType: 'image/png' } } }),
)
paths['/bytes'] = post('bytes', content(FILE, 'application/octet-stream'))
const document = documentOf(paths)

async function toolsOf(t, ofClient = document) {
  const app = express().set('query parser', 'extended')
  app.use(
    express.json({ type: ['json', '+json'] }),
    express.urlencoded({ extended: true }),
    express.text(),
    express.raw(),
  )
  app.use((request, _response, next) => {
    const pairs = request.headers.cookie?.split('; ').map((pair) => pair.split('=').map(decodeURIComponent))
    request.cookies = Object.fromEntries(pairs ?? [])
    next()
  })
  app.use(middleware({ apiSpec: structuredClone(document), validateRequests: { coerceTypes: true } }))
  app.use(({ openapi, query, headers, cookies, body, files = [] }, response) => {
    const uploads = files.map((file) => [file.fieldname, file.originalname, file.mimetype, [...file.buffer]])
    response.json({ path: openapi.pathParams, query, header: headers, cookie: cookies, body, uploads })
  })
  app.use((error, _request, response, _next) => response.status(error.status ?? 400).json(error.message))
  return toolsFromOpenApi(ofClient, { baseUrl: await listen(t, app) })
}

test('each parameter style arrives as it was given', async (t) => {
  const calls = PARAMETERS.map((row, index) => `external_p${index}(${JSON.stringify({ v: row[4] })})`)
  const seen = await resultOf({ tools: await toolsOf(t) }, `return await Promise.all([${calls}])`)
  PARAMETERS.forEach(([place, style, explode, , value], index) => {
    assert.deepEqual(seen[index][place].v, value, `${place} ${style} ${explode}`)
  })
})

test('each type of body arrives as it was given', async (t) => {
  const calls = BODIES.map((row, index) => `external_b${index}(${JSON.stringify({ body: row[3] })})`)
  const seen = await resultOf({ tools: await toolsOf(t) }, `return await Promise.all([${calls}])`)
  BODIES.forEach(([type, , , value], index) => assert.deepEqual(seen[index].body, value, type))
})

test('a file is text, bytes or base64', async (t) => {
  const [{ uploads }, { body }] = await resultOf(
    { tools: await toolsOf(t) },
    `const pages = ['a\\n', { base64: 'AP8=', filename: 'b"\\r\\nX: 1.bin', mimeType: 'image/gif' }]
     return [await external_files({ body: { cover: new Uint8Array([137, 0]), pages } }), await external_bytes({ body: { base64: 'AP8=' } })]`,
  )
  assert.deepEqual(
    uploads.map(([field, , ...rest]) => [field, ...rest]),
    [
      ['cover', 'image/png', [137, 0]],
      ['pages', 'application/octet-stream', [97, 10]],
      ['pages', 'image/gif', [0, 255]],
    ],
  )
  assert.match(uploads[2][1], /^b.+X: 1\.bin$/s)
  assert.deepEqual(body.data, [0, 255])
})

test('the server does refuse what breaks its document', async (t) => {
  const wrong = documentOf({ '/b0': post('b0', content({})) })
  const error = await failureOf({ tools: await toolsOf(t, wrong) }, 'await external_b0({ body: {} })')
  assert.match(error.message, /HTTP 400.*required property 'name'/)
})
