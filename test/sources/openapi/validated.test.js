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
  ref,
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
const requiring = (id, content) => operation(id, { requestBody: { required: true, content } })
const OPS = { type: 'array', items: object({ op: STRING, path: STRING }, { required: ['op', 'path'] }) }
const upload = { schema: object({ title: STRING, file: FILE }) }
const required = (name, place, schema) => parameter(name, place, schema, { required: true })
const REFINED = {
  '/patched': {
    patch: requiring('patched', {
      'application/json-patch+json': { schema: OPS },
      'application/merge-patch+json': { schema: POINT },
    }),
  },
  '/either': {
    post: requiring('either', {
      'application/json': upload,
      'multipart/form-data': upload,
      'text/plain': { schema: STRING },
    }),
  },
  '/search': { get: requiring('search', { 'application/json': { schema: FORM } }) },
  '/names/{name}*': {
    get: operation('named', { parameters: [parameter('name', 'path', STRING, { 'x-multi-segment': true })] }),
  },
  '/preset': {
    post: operation('preset', {
      parameters: [
        required('api-version', 'query', { enum: ['7'] }),
        required('X-Mode', 'header', { enum: ['b'] }),
        required('X-Once', 'header', STRING),
      ],
    }),
  },
  '/paid': post('paid', content(ref('Method'))),
  '/pages': {
    get: operation('pages', {
      parameters: [parameter('page', 'query', INTEGER), required('state', 'query', STRING)],
    }),
  },
  '/drafts': {
    delete: operation('purge', {
      parameters: [
        parameter('state', 'query'),
        parameter('archived', 'query', { type: 'string', enum: ['true'] }),
      ],
    }),
  },
}
const schemas = {
  Method: object({ kind: STRING }, { required: ['kind'], discriminator: { propertyName: 'kind' } }),
  Card: { allOf: [ref('Method'), object({ last4: STRING }, { required: ['last4'] })] },
}
const document = documentOf({ ...paths, ...REFINED }, { components: { schemas } })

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
    // The validator does not know the methods of OpenAPI 3.2, and checks them as a POST to the same path.
    request.headers['x-method'] = request.method
    if (['QUERY', 'COPY'].includes(request.method)) request.method = 'POST'
    next()
  })
  app.use(middleware({ apiSpec: structuredClone(document), validateRequests: { coerceTypes: true } }))
  app.use(({ openapi, query, headers, cookies, body, files = [] }, response) => {
    if (openapi.openApiRoute === '/pages') {
      if (!query.page) response.links({ next: `/pages?state=${query.state}&page=2` })
      return void response.json([query])
    }
    const uploads = files.map((file) => [file.fieldname, file.originalname, file.mimetype, [...file.buffer]])
    response.json({ path: openapi.pathParams, query, header: headers, cookie: cookies, body, uploads })
  })
  app.use((error, _request, response, _next) => response.status(error.status ?? 400).json(error.message))
  return toolsFromOpenApi(ofClient, { baseUrl: await listen(t, app), idempotencyHeader: 'X-Once' })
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

test('a body arrives in the type that its value calls for, also with a GET', async (t) => {
  const ops = [{ op: 'remove', path: '/x' }]
  const cases = [
    ['patched', ops, 'application/json-patch+json'],
    ['patched', { x: 1 }, 'application/merge-patch+json'],
    ['either', { title: HARD }, 'application/json'],
    ['either', HARD, 'text/plain'],
    ['search', form, 'application/json'],
    ['paid', { kind: 'Card', last4: '0001' }, 'application/json'],
  ]
  const calls = cases.map(([id, body]) => `external_${id}(${JSON.stringify({ body })})`)
  const [{ uploads }, ...seen] = await resultOf(
    { tools: await toolsOf(t) },
    `return await Promise.all([external_either({ body: { file: { text: 'a', filename: 'a.txt' } } }), ${calls}])`,
  )
  assert.deepEqual(uploads, [['file', 'a.txt', 'application/octet-stream', [97]]])
  assert.deepEqual(
    seen.map(({ body, header }) => [body, header['content-type'].split(';')[0]]),
    cases.map(([, ...row]) => row),
  )
})

test('so do constants, keys, resource names, later pages, mended enums and a whole query', async (t) => {
  const state = {
    name: 'filter',
    in: 'querystring',
    ...content(object({ state: STRING }), 'application/x-www-form-urlencoded'),
  }
  const { '/names/{name}*': named, ...others } = REFINED
  const ofClient = documentOf(
    {
      ...others,
      '/names/{+name}': named,
      '/drafts': { delete: operation('purge', { parameters: [state] }) },
      '/drafts#archived': {
        delete: operation('archived', {
          parameters: [parameter('archived', 'query', { type: 'string', enum: [true] })],
        }),
      },
    },
    { openapi: '3.2.0', components: { schemas } },
  )
  const [preset, name, pages, purge, archived] = await resultOf(
    { tools: await toolsOf(t, ofClient) },
    `return [await external_preset(), await external_named({ name: 'shops/7' }), await external_pages.all({ state: 'open' }),
      await external_purge({ filter: { state: ${JSON.stringify(HARD)} } }), await external_archived({ archived: 'true' })]`,
  )
  assert.deepEqual([preset.query, preset.header['x-mode']], [{ 'api-version': '7' }, 'b'])
  assert.equal([name.path.name].flat().join('/'), 'shops/7')
  assert.deepEqual(pages, [{ state: 'open' }, { state: 'open', page: 2 }])
  assert.deepEqual([purge.query, archived.query], [{ state: HARD }, { archived: 'true' }])
})

test('so do the bodies of QUERY and of an additional method', async (t) => {
  const { requestBody } = paths['/b0'].post
  const additionalOperations = { COPY: operation('copy', { requestBody }) }
  const ofClient = documentOf(
    { '/b0': { query: operation('find', { requestBody }), additionalOperations } },
    { openapi: '3.2.0' },
  )
  const input = JSON.stringify({ body: form })
  const seen = await resultOf(
    { tools: await toolsOf(t, ofClient) },
    `return [await external_find(${input}), await external_copy(${input})]`,
  )
  assert.deepEqual(
    seen.map(({ header, body }) => [header['x-method'], body]),
    [
      ['QUERY', form],
      ['COPY', form],
    ],
  )
})

test('the server does refuse what breaks its document', async (t) => {
  const wrong = documentOf({ '/b0': post('b0', content({})) })
  const error = await failureOf({ tools: await toolsOf(t, wrong) }, 'await external_b0({ body: {} })')
  assert.match(error.message, /HTTP 400.*required property 'name'/)
})
