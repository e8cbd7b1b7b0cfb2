// Reading documents: their forms, their flaws, and the types that they give.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { dump } from 'js-yaml'
import { declarationsOf, typeErrorsOf } from '../../../bench/lib/declarations.js'
import { resultOf } from '../../support/code-mode.js'
import {
  content,
  documentOf,
  INTEGER,
  object,
  offline,
  operation,
  parameter,
  ref,
  replying,
  STRING,
} from './support.js'

const servers = [{ url: 'http://127.0.0.1:{port}/v1', variables: { port: { default: '8' } } }]
const Pet = object(
  {
    id: { ...INTEGER, readOnly: true },
    name: { ...STRING, description: 'What it answers to.' },
    secret: { allOf: [ref('Secret')] },
    mother: { ...ref('Pet'), nullable: true },
  },
  { required: ['id', 'name', 'secret'] },
)
const pets = documentOf(
  {
    '/pets': {
      post: operation('addPet', {
        tags: ['pets'],
        summary: 'Adds a pet.',
        requestBody: { required: true, ...content(ref('Pet')) },
        ...replying(ref('Pet')),
      }),
    },
    '/pets/{id}': {
      get: operation(undefined, { tags: ['pets'], ...replying(ref('Pet')) }),
      delete: operation('pets/drop', { responses: { 204: {} } }),
    },
  },
  { servers, components: { schemas: { Pet, Secret: { ...STRING, writeOnly: true } } } },
)
const schemasOf = ({ tools }) =>
  Object.values(tools).map(({ id, inputSchema, outputSchema }) => [id, inputSchema, outputSchema])
const idsOf = async (options) => Object.keys((await offline(pets, options)).tools)

test('descriptions, recursion, nullable, readOnly and writeOnly reach the types', async () => {
  const declarations = declarationsOf((await offline(pets)).tools)
  assert.match(declarations, /What it answers to[^]*Adds a pet\.\n \* POST \/pets/)
  const use = `async function use() {
    const pet = await external_addPet({ body: { name: 'a', secret: 's', mother: { name: 'b', secret: 's', mother: null } } })
    const id: number | undefined = pet.mother?.mother?.id
    const nothing: null = await external_pets_drop({ id: pet.id })
    // @ts-expect-error
    pet.secret
    // @ts-expect-error
    await external_addPet({ body: { id: 1, name: 'a', secret: 's' } })
  }`
  assert.deepEqual(typeErrorsOf([declarations + use]), [])
})

test('an object, JSON, YAML and bytes give the same tools, and the object is not changed', async () => {
  const before = JSON.stringify(pets)
  const expected = schemasOf(await offline(pets))
  assert.equal(JSON.stringify(pets), before)
  const yaml = dump(JSON.parse(before))
  for (const form of [
    before,
    `\ufeff${before}`,
    yaml,
    `\ufeff---\r\n${yaml.replaceAll('\n', '\r\n')}`,
    Buffer.from(yaml),
    Buffer.from(`\ufeff${yaml}`, 'utf16le'),
  ]) {
    assert.deepEqual(schemasOf(await offline(form)), expected)
  }
})

test('YAML merges count, dates stay text, and aliases cannot explode', async () => {
  const levels = Array.from(
    { length: 40 },
    (_, n) => `x-${n + 1}: &s${n + 1} { properties: { a: *s${n}, b: *s${n} }, default: [*s${n}] }`,
  )
  const { tools } = await offline(`openapi: 3.0
x-0: &s0 { enum: [2024-01-01] }
x-query: &query { in: query, schema: *s0 }
${levels.join('\n')}
paths: { /a: { post: { parameters: [{ <<: *query, name: day }], requestBody: { content: { application/json: { schema: *s40 } } } } } }`)
  assert.deepEqual(tools.post_a.inputSchema.properties.day, { enum: ['2024-01-01'] })
  assert.ok(JSON.stringify(tools.post_a.inputSchema).length < 20_000)
})

test('a document whose references were resolved may have cycles', async () => {
  const node = object({})
  node.properties.next = node
  const { tools } = await offline(documentOf({ '/a': { get: operation('a', replying(node)) } }))
  assert.deepEqual(
    typeErrorsOf([`${declarationsOf(tools)}; external_a().then((a) => a.next?.next?.next)`]),
    [],
  )
})

test('what is no document, or no option, is refused with the cause', async () => {
  for (const [document, options, message] of [
    ['./openapi.yaml', {}, /not a path or a URL/],
    ['', {}, /is empty/],
    ['<!doctype html>', {}, /is HTML/],
    ['openapi: 3.0.0\npaths:\n\t/a: {}', {}, /neither JSON nor YAML.*\(3:/],
    [Buffer.from('openapi: 3.0.0', 'utf16le'), {}, /Save it as UTF-8/],
    [Buffer.from('openapi: 3.0.0 # é', 'latin1'), {}, /is not UTF-8 text/],
    [{ openapi: '3.3.0' }, {}, /version is "3.3.0"/],
    [{ paths: {} }, {}, /neither an "openapi" nor a "swagger"/],
    [{ swaggerVersion: '1.2' }, {}, /version is "1.2"/],
    [Promise.resolve(pets), {}, /Await it/],
    [pets, { baseURL: 'http://127.0.0.1' }, /Did you mean "baseUrl"/],
    [pets, { baseUrl: 'localhost:80' }, /starts with http/],
    [pets, { headers: { Authorization: undefined } }, /"Authorization" must be a string, got undefined/],
    [pets, { timeoutMs: '20s' }, /timeoutMs must be an integer/],
    [pets, { idempotencyHeader: true }, /idempotencyHeader must be a header's name/],
    [pets, { idempotencyHeader: 'X-Once', headers: { 'x-once': '1' } }, /a key of its own/],
    [pets, { rate: { calls: 0, perMs: 1 } }, /rate.calls must be/],
    [
      pets,
      { requireApproval: ['adPet'] },
      /"adPet" in requireApproval matches no operation. Did you mean "addPet"/,
    ],
    [pets, { include: async () => false }, /must not be async/],
  ]) {
    await assert.rejects(offline(document, options), message)
  }
})

test('ids, prefix, include and requireApproval', async () => {
  assert.deepEqual(await idsOf({ prefix: 'zoo' }), ['zoo_addPet', 'zoo_get_pets_id', 'zoo_pets/drop'])
  assert.deepEqual(await idsOf({ include: ['pets', '!POST *'] }), ['get_pets_id'])
  assert.deepEqual(await idsOf({ include: ['!/pets/{id}'] }), ['addPet'])
  assert.deepEqual(await idsOf({ include: ({ method }) => method === 'DELETE' }), ['pets/drop'])
  for (const [requireApproval, expected] of [
    [true, [true, true, true]],
    ['writes', [true, false, true]],
    [[/drop/], [false, false, true]],
  ]) {
    const { tools } = await offline(pets, { requireApproval })
    assert.deepEqual(
      Object.values(tools).map((tool) => tool.requireApproval),
      expected,
    )
  }
})

test("requests go to the operation's server, else the document's", async () => {
  const paths = {
    '/a': { get: operation('a'), put: operation('b', { servers: [{ url: 'http://127.0.0.1:7' }] }) },
  }
  const urlsOf = async (document) => {
    const { tools, urls } = await offline(document)
    for (const tool of Object.values(tools)) await tool.execute()
    return urls
  }
  assert.deepEqual(await urlsOf(documentOf(paths, { servers })), [
    'http://127.0.0.1:8/v1/a',
    'http://127.0.0.1:7/a',
  ])
  assert.equal(
    (await urlsOf({ swagger: '2.0', host: '127.0.0.1:8', basePath: '/v2', paths }))[0],
    'https://127.0.0.1:8/v2/a',
  )
  await assert.rejects(urlsOf(documentOf(paths)), /must give a baseUrl/)
})

test('one odd operation never costs the rest, and stays callable', async () => {
  const odd = object({
    a: { type: 'text', pattern: '(?<', minimum: 'one' },
    b: ref('Missing'),
    c: ref('Loop'),
    d: null,
    e: { oneOf: [STRING, STRING] },
    f: { $id: 'http://' },
  })
  const paths = {
    '/null': null,
    '/a': {
      get: operation('a-b', { parameters: [null, { in: 'query' }, parameter('gone', 'path')], responses: 7 }),
      put: 'no',
    },
    '/b/{undeclared}': { post: operation('a_b', { requestBody: content(odd) }) },
    '/c': { get: operation('一覧'), put: operation('更新') },
  }
  const components = { schemas: { Loop: { allOf: [ref('Loop')] } } }
  const { tools, urls, warnings } = await offline(
    documentOf(paths, { openapi: '3.1.0', servers, components }),
  )
  assert.match(warnings.join(), /left out: undefined in "query" of a-b.*not followed: .*Missing/)
  await resultOf(
    { tools },
    `await external_a_b(); await external_a_b_2({ undeclared: 1, body: { a: 1, b: 1, c: 1, e: 'x' } }); await external_更新()`,
  )
  assert.deepEqual(
    urls.map((url) => new URL(url).pathname),
    ['/v1/a', '/v1/b/1', '/v1/c'],
  )
})

test('where everything refers to everything, a tool gets the nearest types', async () => {
  const names = Array.from({ length: 300 }, (_, n) => `T${n}`)
  const schemas = names.map((name, n) => [
    name,
    object({ next: ref(names[(n + 1) % 300]) }, { description: 'x'.repeat(2000) }),
  ])
  const paths = names.map((name) => [`/${name}`, { get: operation(name, replying(ref(name))) }])
  const { tools } = await offline(
    documentOf(Object.fromEntries(paths), { components: { schemas: Object.fromEntries(schemas) } }),
  )
  assert.ok(JSON.stringify(tools).length < 14e6)
  const { $defs } = tools.T7.outputSchema
  assert.deepEqual(
    [$defs.T8.type, Object.values($defs).at(-1)],
    ['object', { description: 'Not spelled out here.' }],
  )
})

const examples = new URL('../../../../shared/oas-examples/', import.meta.url)
const skip = !existsSync(examples) && '../shared/oas-examples is absent'

test('every operation of the public examples is a tool, and the declarations compile', { skip }, async () => {
  const declarations = []
  for (const version of ['2.0', '3.0', '3.1']) {
    for (const form of ['json', 'yaml']) {
      const folder = new URL(`${version}/${form}/`, examples)
      for (const name of readdirSync(folder).filter((file) => file.endsWith(form))) {
        const { tools, warnings } = await offline(readFileSync(new URL(name, folder), 'utf8'))
        assert.doesNotMatch(warnings.join(), /is left out/, name)
        if (form === 'yaml' || Object.keys(tools).length === 0) continue
        assert.ok(createCodeMode({ tools, discovery: 'search' }).instructions.length < 4000, name)
        declarations.push(declarationsOf(tools))
      }
    }
  }
  assert.ok(declarations.length > 50)
  assert.deepEqual(typeErrorsOf(declarations), [])
})
