import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runInNewContext } from 'node:vm'
import { serialize, serializeError, ValueLimitError } from '../../dist/values/serialize.js'

function written(value) {
  const warnings = []
  return {
    json: serialize(value, { subject: 'the result', warn: (warning) => warnings.push(warning) }),
    warnings,
  }
}

class Money {
  constructor(cents) {
    this.cents = cents
  }
}
class Stack extends Array {}
class Bag {
  #items = [1, 2];
  [Symbol.iterator]() {
    return this.#items.values()
  }
}
const shared = { at: new Date(0) }
const EPOCH = '"1970-01-01T00:00:00.000Z"'

const LOSSLESS = {
  undefined: [undefined, undefined],
  'undefined inside': [{ a: undefined, b: [undefined], c: null }, '{"b":[null],"c":null}'],
  'a BigInt': [[2n ** 64n], '["18446744073709551616"]'],
  'a Map with string and number keys': [
    new Map(Object.entries({ a: new Set([1]) })).set(2, 3),
    '{"2":3,"a":[1]}',
  ],
  'a Map with another key': [new Map([[true, 1n]]), '[[true,"1"]]'],
  'a Map whose keys collide as strings': [new Map().set(1, 'a').set('1', 'b'), '[[1,"a"],["1","b"]]'],
  'a Map with the keys of a prototype': [
    new Map().set('__proto__', 1).set('toJSON', 2),
    '{"__proto__":1,"toJSON":2}',
  ],
  'bytes of every kind': [
    [
      Buffer.from([1]),
      new BigInt64Array([2n]),
      new Uint8Array([3]).buffer,
      new DataView(new Uint8Array([3, 4]).buffer, 1),
    ],
    '[[1],["2"],[3],[4]]',
  ],
  'a RegExp, a URL and its parameters': [
    [/a/i, new URL('http://a/'), new URLSearchParams({ q: 1 })],
    '["/a/i","http://a/","q=1"]',
  ],
  iterators: [[new Map([[1, 2]]).entries(), 'ab'[Symbol.iterator](), new Bag()], '[[[1,2]],["a","b"],[1,2]]'],
  'boxed values': [[Object(1), Object('a'), Object(false), Object(1n)], '[1,"a",false,"1"]'],
  instances: [[new Money(5n), Stack.of(1)], '[{"cents":"5"},[1]]'],
  'what toJSON returns': [
    { a: { toJSON: (key) => new Set([key]) }, b: { toJSON: () => new Date(0) } },
    `{"a":["a"],"b":${EPOCH}}`,
  ],
  'a match, and an array with holes': [[/a/.exec('a'), Object.assign([], { 2: 1 })], '[["a"],[null,null,1]]'],
  'a toJSON that is data': [{ toJSON: 1 }, '{"toJSON":1}'],
  'an object reached twice': [[shared, shared], `[{"at":${EPOCH}},{"at":${EPOCH}}]`],
  'a __proto__ key beside a converted field': [
    { ['__proto__']: { a: 1 }, n: 1n },
    '{"__proto__":{"a":1},"n":"1"}',
  ],
  'an error with a cause': [
    Object.assign(new TypeError('a', { cause: new Error('b') }), { code: 1 }),
    '{"name":"TypeError","message":"a","code":1,"cause":{"name":"Error","message":"b"}}',
  ],
  'an AggregateError': [
    new AggregateError(['a'], 'all'),
    '{"name":"AggregateError","message":"all","errors":["a"]}',
  ],
  'objects from another realm': [
    runInNewContext(
      '({ a: [new Map([["k", new Set([1])]]), new Date(0), new RangeError("x"), new Uint8Array(1), {}] })',
    ),
    `{"a":[{"k":[1]},${EPOCH},{"name":"RangeError","message":"x"},[0],{}]}`,
  ],
}

for (const [name, [value, json]] of Object.entries(LOSSLESS))
  test(`writes ${name}`, () => assert.deepEqual(written(value), { json, warnings: [] }))

const LOSSY = {
  'many NaNs': [
    { rows: [{ 'a b': NaN }, NaN] },
    '{"rows":[{"a b":null},null]}',
    /^NaN at rows\[0\]\["a b"\] in the result/,
  ],
  'an infinity in a typed array': [Float32Array.of(-Infinity), '[null]', /^-Infinity at \[0\]/],
  'a bare NaN': [NaN, 'null', /^NaN in the result became null/],
  'a function': [{ run() {} }, '{}', /function at run/],
  'a symbol': [[Symbol('s')], '[null]', /symbol at \[0\]/],
  'an invalid date': [{ day: new Date(NaN) }, '{"day":null}', /invalid Date at day/],
  'an array used as an object': [
    { counts: Object.assign([], { tea: 1 }) },
    '{"counts":[]}',
    /named field at counts\.tea/,
  ],
  'a negative index': [Object.assign([1], { '-1': 2 }), '[1]', /named field at \["-1"\]/],
  "a match's named groups": [/(?<n>a)/.exec('a'), '["a","a"]', /named field at groups/],
  'a WeakMap': [new WeakMap(), '{}', /WeakMap.*no public fields/],
  "an error's live field": [
    Object.assign(new Error('a'), { socket: new Money(1) }),
    '{"name":"Error","message":"a"}',
    /socket/,
  ],
}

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
