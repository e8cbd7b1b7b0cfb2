import assert from 'node:assert/strict'
import { test } from 'node:test'
import { serialize, serializeError, ValueLimitError } from '../../dist/values/serialize.js'
import { EPOCH, lossless, LOSSY } from './kinds.js'
import { ODD_THROWS } from './odd.js'

function written(value) {
  const warnings = []
  return {
    json: serialize(value, { subject: 'the result', warn: (warning) => warnings.push(warning) }),
    warnings,
  }
}

for (const [name, [value, json]] of Object.entries(lossless()))
  test(`writes ${name}`, () => assert.deepEqual(written(value), { json, warnings: [] }))

for (const [name, [value, json, warning]] of Object.entries(LOSSY)) {
  test(`warns once of ${name}`, () => {
    const result = written(value)
    assert.equal(result.json, json)
    assert.equal(result.warnings.length, 1)
    assert.match(result.warnings[0], warning)
  })
}

test('a cycle is a TypeError with both ends of its path', () => {
  const map = new Map()
  map.set('self', [map])
  assert.throws(() => written({ map }), {
    name: 'TypeError',
    message:
      'The result is not JSON-serializable: circular reference at map.self[0], which refers back to map',
  })
})

test('what has no value yet is refused', () => {
  assert.throws(() => serialize({ a: Promise.resolve() }), /a is a Promise.*await/)
  assert.throws(() => serialize((async function* () {})()), /for await/)
  assert.throws(() => serialize(() => 1), /function/)
})

test('getters and toJSON run once', () => {
  const runs = []
  const value = {
    get a() {
      return runs.push('a')
    },
    b: { toJSON: () => ({ n: runs.push('b'), toJSON: () => runs.push('again') }) },
    c: 1n,
  }
  assert.equal(serialize(value), '{"a":1,"b":{"n":2},"c":"1"}')
  assert.deepEqual(runs, ['a', 'b'])
})

test('the value is left as it was', () => {
  const value = { list: [new Set([1])], n: NaN }
  serialize(value)
  assert.deepEqual(value, { list: [new Set([1])], n: NaN })
})

test('gives up on a value that is too deep, endless, or a huge tree of shared parts', () => {
  const nest = (levels, leaf, wrap) => Array.from({ length: levels }).reduce(wrap, leaf)
  const past = (limit) => (error) => error instanceof ValueLimitError && error.limit === limit
  const doubled = (part) => [part, part]
  function* endless() {
    for (;;) yield 1
  }
  assert.equal(serialize(nest(1000, 1, (inner) => [inner])).length, 2001)
  assert.throws(() => serialize(nest(1e5, 1, (inner) => new Set([inner]))), past('depth'))
  assert.throws(() => serialize(endless(), { maxLength: 1e4 }), past('size'))
  assert.throws(() => serialize(Array(2 ** 32 - 1)), past('size'))
  assert.throws(() => serialize(nest(60, 'leaf', doubled), { maxLength: 1e6 }), past('size'))
  assert.throws(() => serialize(nest(60, 1n, doubled)), past('size'))
})

test('maxLength never refuses a text that fits', () => {
  const value = {
    a: [1, 'é', {}, [], null],
    b: undefined,
    c: new Map([['k', new Set([1n])]]),
    d: Uint8Array.of(1, 2),
  }
  const json = serialize(value)
  assert.equal(serialize(value, { maxLength: json.length }), json)
  for (const small of [[], [1], { a: 1 }, [[1]]])
    assert.ok(serialize(small, { maxLength: JSON.stringify(small).length }))
})

test('serializeError keeps plain fields, and drops stacks and live objects', () => {
  const loop = {}
  loop.self = loop
  const error = Object.assign(new Error('no'), {
    code: 'E',
    at: new Date(0),
    loop,
    request: { send() {} },
    toJSON: () => 'stack',
  })
  Object.defineProperty(error, 'stack', { value: 'host', enumerable: true })
  assert.equal(serializeError(error), `{"name":"Error","message":"no","code":"E","at":${EPOCH}}`)
})

test('serializeError takes anything', () => {
  const { proxy, revoke } = Proxy.revocable({}, {})
  revoke()
  const messageOf = (thrown) => JSON.parse(serializeError(thrown)).message
  const bodyAsMessage = Object.assign(new Error(), { message: { id: 1 } })
  assert.deepEqual(
    ['text', undefined, Symbol('s'), { status: 404 }, { message: 'm' }, [1], bodyAsMessage].map(messageOf),
    ['text', 'undefined', 'Symbol(s)', '{"status":404}', 'm', '[1]', '{"id":1}'],
  )
  assert.match(messageOf(proxy), /cannot be read/)
})

for (const [name, [make, expected]] of Object.entries(ODD_THROWS)) {
  test(`serializeError bounds ${name}`, () => {
    const json = serializeError(make())
    assert.ok(Buffer.byteLength(json) <= 256 * 1024 && json.isWellFormed())
    const { name, message, status } = JSON.parse(json)
    assert.match(`${name} ${status} ${message}`, expected)
  })
}

test('serializeError cuts large fields, says so, and keeps the small ones inside them', () => {
  const response = { rows: Array(1e6).fill('row'), body: 'x'.repeat(2e6), status: 502 }
  const cut = JSON.parse(serializeError(Object.assign(new Error('no'), { response }))).response
  assert.deepEqual([cut.status, cut.rows[0], cut.rows.at(-1)], [502, 'row', '... (more items)'])
  assert.match(cut.body, /^x{1000,}\.\.\. \(2000000 characters\)$/)
})

test('serializeError leaves an error that fits whole', () => {
  const fields = { body: 'é'.repeat(1e5), ids: Array(9000).fill(1), seen: new Map([['a', new Set([1n])]]) }
  const error = Object.assign(new Error('no'), fields)
  assert.equal(serializeError(error), serialize(error))
})

test("an endless iterator's items count as they come", () => {
  let made = 0
  function* pages() {
    for (;;) yield { text: 'x'.repeat(1000), page: ++made }
  }
  assert.throws(() => serialize(pages(), { maxLength: 1e5 }), ValueLimitError)
  assert.ok(made <= 100)
})
