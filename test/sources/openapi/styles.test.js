// What goes over the wire, letter for letter.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { resultOf } from '../../support/code-mode.js'
import {
  answer,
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

const VALUES = ['x y', ['a', 'b,c'], { k: 1, l: 'm=n' }]
/** Place, style, explode, and the text of each value. */
const STYLES = [
  ['path', undefined, undefined, 'x%20y', 'a,b%2Cc', 'k,1,l,m%3Dn'],
  ['path', 'simple', true, 'x%20y', 'a,b%2Cc', 'k=1,l=m%3Dn'],
  ['path', 'label', false, '.x%20y', '.a,b%2Cc', '.k,1,l,m%3Dn'],
  ['path', 'label', true, '.x%20y', '.a.b%2Cc', '.k=1.l=m%3Dn'],
  ['path', 'matrix', false, ';v=x%20y', ';v=a,b%2Cc', ';v=k,1,l,m%3Dn'],
  ['path', 'matrix', true, ';v=x%20y', ';v=a;v=b%2Cc', ';k=1;l=m%3Dn'],
  ['query', undefined, undefined, 'v=x%20y', 'v=a&v=b%2Cc', 'k=1&l=m%3Dn'],
  ['query', 'form', false, 'v=x%20y', 'v=a,b%2Cc', 'v=k,1,l,m%3Dn'],
  ['query', 'spaceDelimited', undefined, 'v=x%20y', 'v=a%20b%2Cc', 'v=k%201%20l%20m%3Dn'],
  ['query', 'pipeDelimited', false, 'v=x%20y', 'v=a%7Cb%2Cc', 'v=k%7C1%7Cl%7Cm%3Dn'],
  ['query', 'deepObject', true, 'v=x%20y', 'v%5B%5D=a&v%5B%5D=b%2Cc', 'v%5Bk%5D=1&v%5Bl%5D=m%3Dn'],
  ['header', undefined, undefined, 'x y', 'a,b,c', 'k,1,l,m=n'],
  ['header', 'simple', true, 'x y', 'a,b,c', 'k=1,l=m=n'],
  ['cookie', undefined, undefined, 'v=x%20y', 'v=a; v=b%2Cc', 'k=1; l=m%3Dn'],
  ['cookie', 'form', false, 'v=x%20y', 'v=a,b%2Cc', 'v=k,1,l,m%3Dn'],
]

for (const [place, style, explode, ...expected] of STYLES) {
  test(`a ${place} parameter with style ${style} and explode ${explode}`, async (t) => {
    const parameters = [parameter('v', place, {}, { style, explode })]
    const { tools, requests } = await served(
      t,
      documentOf({ [place === 'path' ? '/{v}' : '/']: { get: operation('get', { parameters }) } }),
    )
    for (const v of VALUES) await tools.get.execute({ v })
    const texts = requests.map(
      ({ url, headers }) =>
        ({ path: url.slice(1), query: url.slice(2), header: headers.v, cookie: headers.cookie })[place],
    )
    assert.deepEqual(texts, expected)
  })
}

test('allowReserved keeps what cannot end the value, and a path keeps its own query', async (t) => {
  const parameters = [parameter('v', 'query', STRING, { allowReserved: true }), parameter('none', 'query')]
  const { tools, requests } = await served(
    t,
    documentOf({ '/a?fixed=1#second': { get: operation('get', { parameters }) } }),
  )
  await tools.get.execute({ v: 'a/b:c&d=e#f', none: null })
  assert.equal(requests[0].url, '/a?fixed=1&v=a/b:c%26d%3De%23f')
})

test('parameters whose names collide all stay reachable', async (t) => {
  const parameters = ['header', 'query', 'cookie'].map((place) => parameter('id', place))
  parameters.push(parameter('body', 'query'), parameter('query_id', 'query'))
  const post = operation('post', { parameters, requestBody: content(STRING) })
  const { tools, requests } = await served(
    t,
    documentOf({ '/{id}': { parameters: [parameter('id', 'path')], post } }),
  )
  await resultOf(
    { tools },
    `await external_post({ id: 'p', query_id_2: 'q', query_id: 'own', header_id: 'h', cookie_id: 'c', query_body: 'qb', body: 'b' })`,
  )
  const [{ url, headers, body }] = requests
  assert.deepEqual(
    [url, headers.id, headers.cookie, body],
    ['/p?id=q&body=qb&query_id=own', 'h', 'id=c', '"b"'],
  )
})

test('a 64-bit integer keeps its digits in both directions', async (t) => {
  const big = '9007199254740993'
  const schema = object({ id: { ...INTEGER, format: 'int64' }, note: STRING })
  const put = operation('put', {
    parameters: [parameter('id', 'path', INTEGER)],
    requestBody: content(schema),
    responses: { 200: content(schema) },
  })
  const respond = (_request, response) =>
    response.setHeader('content-type', 'application/json').end(`{"id":${big}}`)
  const { tools, requests } = await served(t, documentOf({ '/{id}': { put } }), respond)
  const code = `const { id } = await external_put({ id: ${big}n, body: { id: ${big}n } })
    await external_put({ id, body: { id, note: id } })
    return id`
  assert.equal(await resultOf({ tools }, code), big)
  assert.deepEqual(
    requests.map(({ url, body }) => url + body),
    [`/${big}{"id":${big}}`, `/${big}{"id":${big},"note":"${big}"}`],
  )
})

test('Swagger 2: collection formats, forms, files and bodies', async (t) => {
  const list = (name, collectionFormat, place = 'query') => ({
    name,
    in: place,
    ...STRINGS,
    collectionFormat,
  })
  const formats = ['csv', 'ssv', 'tsv', 'pipes', 'multi']
  const paths = {
    '/list': {
      get: operation('list', {
        parameters: [list('none'), ...formats.map((format) => list(format, format))],
      }),
    },
    '/form': {
      post: operation('form', {
        parameters: [list('tags', 'multi', 'formData'), list('ids', undefined, 'formData')],
      }),
    },
    '/file': {
      post: operation('file', {
        parameters: [{ name: 'scan', in: 'formData', type: 'file', required: true }],
      }),
    },
    '/json': { post: operation('json', { parameters: [{ $ref: '#/parameters/pet' }] }) },
  }
  const parameters = { pet: { name: 'pet', in: 'body', schema: { $ref: '#/definitions/Pet' } } }
  const document = {
    swagger: '2.0',
    paths,
    parameters,
    definitions: { Pet: object({ age: { ...INTEGER, 'x-nullable': true } }) },
  }
  const { tools, requests } = await served(t, document, (_request, response) => answer(response, 200, {}))
  await resultOf(
    { tools },
    `const v = ['a', 'b']
     await external_list({ none: v, csv: v, ssv: v, tsv: v, pipes: v, multi: v })
     await external_form({ body: { tags: v, ids: v } })
     await external_file({ body: { scan: { text: 'hello', filename: 'a.txt' } } })
     await external_json({ body: { age: null } })`,
  )
  assert.equal(requests[0].url, '/list?none=a,b&csv=a,b&ssv=a%20b&tsv=a%09b&pipes=a%7Cb&multi=a&multi=b')
  assert.equal(requests[1].body, 'tags=a&tags=b&ids=a,b')
  assert.match(requests[2].body, /name="scan"; filename="a.txt"\r\n.*\r\n\r\nhello\r\n/)
  assert.deepEqual(
    [requests[3].headers['content-type'], requests[3].body],
    ['application/json', '{"age":null}'],
  )
})
