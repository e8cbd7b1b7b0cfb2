import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { closed, compile, nest } from './support.js'

const string = { type: 'string' }
const number = { type: 'number' }
const field = (schema) => ({ properties: { x: schema } })
const range = (count, make) => Array.from({ length: count }, (_, index) => make(index))

/** Each case is a schema, a value and the whole message. */
function messages(cases) {
  for (const [schema, value, expected] of cases) {
    test(expected, () => assert.equal(compile(schema)(value), expected))
  }
}

describe('a message gives the path, what was expected and what came', () => {
  messages([
    [{ properties: { limit: { maximum: 100 } } }, { limit: 500 }, '/limit must be <= 100, got 500'],
    [field({ exclusiveMinimum: 0.1 }), { x: 0.1 }, '/x must be > 0.1, got 0.1'],
    [field({ multipleOf: 5 }), { x: 7 }, '/x must be a multiple of 5, got 7'],
    [field({ type: 'integer', nullable: true }), { x: 'ten' }, '/x must be an integer or null, got "ten"'],
    [{ type: 'object' }, 'id', 'the value must be an object, got "id"'],
    [{ required: ['a', 'b'] }, { a: 1 }, '/b is required'],
    [
      closed({ state: { enum: ['open', 'closed'] } }),
      {},
      '/state is required and must be one of "open", "closed"',
    ],
    [field({ ...string, enum: ['asc', 'desc'] }), { x: 'up' }, '/x must be one of "asc", "desc", got "up"'],
    [field({ minLength: 2 }), { x: '😀' }, '/x must have at least 2 characters, got 1: "😀"'],
    [field({ pattern: '^\\d+$' }), { x: 'a' }, '/x must match the pattern /^\\d+$/, got "a"'],
    [field({ prefixItems: [true], items: false }), { x: [1, 2] }, '/x must have at most 1 item, got 2'],
    [
      field({ uniqueItems: true }),
      { x: [1, 2, 1] },
      '/x/2 must be unique but is a duplicate of item 0, got 1',
    ],
    [
      field({ contains: { const: 1 } }),
      { x: [] },
      '/x must have at least 1 item matching {"const":1}, got 0',
    ],
    [field({ maxProperties: 1 }), { x: { a: 1, b: 2 } }, '/x must have at most 1 property, got 2'],
    [field({ not: { const: 'root' } }), { x: 'root' }, '/x must not match {"const":"root"}, got "root"'],
    [
      field({ format: 'email', pattern: '@' }),
      { x: 'a' },
      '/x must match the pattern /@/ of the format "email", got "a"',
    ],
    [field(false), { x: 1 }, '/x is not allowed, got 1'],
    [{ dependentRequired: { page: ['size'] } }, { page: 1 }, '/size is required when "page" is present'],
    [{ propertyNames: { enum: ['a'] } }, { b: 1 }, 'the name of /b must be "a", got "b"'],
    [
      { additionalProperties: number },
      { 'a/b~': '\0\ud800' },
      '/a~1b~0 must be a number, got "\\u0000\\ud800"',
    ],
    [closed({}), { a: 1 }, '/a is not allowed (allowed: no properties)'],
    [
      { ...closed({ a: true }, []), patternProperties: { '^x-': true } },
      { b: 1 },
      '/b is not allowed (allowed: "a", names matching /^x-/)',
    ],
    [
      {
        allOf: [field(true)],
        oneOf: [
          { properties: { a: true }, required: ['a'] },
          { properties: { b: true }, required: ['b'] },
        ],
        unevaluatedProperties: false,
      },
      { b: 1, c: 1 },
      '/c is not allowed (allowed: "x", "b")',
    ],
  ])
})

describe('several problems are reported at once', () => {
  messages([
    [
      closed({ query: string, limit: number }),
      { q: 'a', n: 1, limit: '5' },
      '/q is not allowed (allowed: "query", "limit"); /n is not allowed; /limit must be a number, got "5"; /query is required',
    ],
    [
      { items: closed({ id: string, n: number }, []) },
      [{ id: 1 }, { id: 2 }, { n: 'x' }],
      '/0/id must be a string, got 1 (and more like it); /2/n must be a number, got "x"',
    ],
    [{ allOf: [{ required: ['a'] }, { required: ['a'] }] }, {}, '/a is required'],
    [
      { required: [...'abcdefg'] },
      {},
      '/a is required; /b is required; /c is required; /d is required; /e is required',
    ],
  ])
})

describe('a union reports the branch that the caller meant', () => {
  const circle = closed({ kind: { const: 'circle' }, radius: number })
  const square = closed({ kind: { enum: ['square'] }, side: number })
  const shape = { oneOf: [{ $ref: '#/$defs/circle' }, { $ref: '#/$defs/square' }], $defs: { circle, square } }
  const joined = (kind, rest) => ({ allOf: [{ properties: { kind: { const: kind } } }, rest] })

  messages([
    [shape, { kind: 'square', side: '2' }, '/side must be a number, got "2"'],
    [
      shape,
      { kind: 'square', radius: 1 },
      '/radius is not allowed (allowed: "kind", "side"); /side is required',
    ],
    [shape, { kind: 'oval', radius: 1 }, '/kind must be one of "circle", "square", got "oval"'],
    [shape, { side: 1 }, '/kind is required and must be "square"'],
    [shape, {}, '/kind is required and must be one of "circle", "square"'],
    [
      { anyOf: [{ required: ['id'] }, circle, square] },
      { kind: 'oval', side: 1 },
      '/kind must be one of "square", "circle", got "oval"',
    ],
    [{ anyOf: [circle, square, field(string)] }, { kind: 'x', x: 1 }, '/x must be a string, got 1'],
    [shape, 5, 'the value must be an object, got 5'],
    [
      { anyOf: [{ anyOf: [circle, square] }, { type: 'null' }] },
      { kind: 'square', side: null },
      '/side must be a number, got null',
    ],
    [
      { anyOf: [joined('a', { required: ['one'] }), joined('b', { required: ['two'] })] },
      { kind: 'b' },
      '/two is required',
    ],
    [
      {
        anyOf: [
          closed({ op: { enum: ['+', '-'] }, x: number }),
          closed({ op: { enum: ['&', '|'] }, x: string }),
        ],
      },
      { op: '|', x: 1 },
      '/x must be a string, got 1',
    ],
    [
      { anyOf: [closed({ path: string, mode: { enum: ['r', 'w'] } }), closed({ url: string })] },
      { path: 'a', mode: 'x' },
      '/mode must be one of "r", "w", got "x"',
    ],
    [
      { anyOf: [closed({ id: number }), closed({ owner: string, repo: string, path: string })] },
      { owner: 'a' },
      '/repo is required; /path is required',
    ],
    [{ anyOf: [string, { type: 'array', items: string }] }, ['a', 1], '/1 must be a string, got 1'],
    [{ anyOf: [{ items: string }, { items: number }] }, [1, 2, 'x'], '/2 must be a number, got "x"'],
    [
      { anyOf: [field(string), field(field(field(number)))] },
      { x: { x: { x: 'deep' } } },
      '/x/x/x must be a number, got "deep"',
    ],
    [
      { anyOf: [field({ required: ['y'] }), field(field(field(number)))] },
      { x: { x: { x: 'deeper' } } },
      '/x/x/x must be a number, got "deeper"',
    ],
    [{ anyOf: [string, { type: 'integer', minimum: 1 }] }, 0, 'the value must be >= 1, got 0'],
    [
      { anyOf: [string, number, { type: 'null' }] },
      true,
      'the value must be a string, a number or null, got true',
    ],
    [
      { anyOf: [{ const: 'auto' }, { const: 'off' }, { type: 'integer' }] },
      'on',
      'the value must be one of "auto", "off" or an integer, got "on"',
    ],
    [{ anyOf: [{ required: ['id'] }, { required: ['name'] }] }, {}, '/id is required, or else "name"'],
    [
      { oneOf: [number, { type: 'integer' }] },
      1,
      'the value must match exactly one alternative but matches both oneOf/0 and oneOf/1, got 1',
    ],
    [
      { anyOf: [{ oneOf: [number, { minimum: 0 }] }, string] },
      2,
      'the value must match exactly one alternative but matches both oneOf/0 and oneOf/1, got 2',
    ],
  ])
})

test('numbers are shown as JavaScript prints them', () => {
  const check = compile(string)
  for (const value of [
    0,
    -1.5,
    100,
    0.1 + 0.2,
    2 ** 53 - 1,
    1e20,
    1e21,
    1.5e-6,
    1e-7,
    -1.25e-9,
    5e-324,
    Number.MAX_VALUE,
  ]) {
    assert.equal(check(value), `the value must be a string, got ${value}`)
  }
})

test('a list that is cut short still names the closest entry', () => {
  const zones = [...range(500, (index) => `Area/City${index}`), 'Europe/Paris']
  assert.match(
    compile({ enum: zones })('europe/paris'),
    /"Area\/City0", .* and \d+ more, such as "Europe\/Paris", got/,
  )
})

test('a message stays short and well-formed whatever the value', () => {
  const long = '😀'.repeat(5000)
  const wide = Object.fromEntries(
    range(500, (index) => [`${index}${long.slice(0, 400)}`, long.slice(0, 400)]),
  )
  const deep = nest(200, long, (inner) => ({ [`é${long}`]: inner }))
  const cases = [
    [number, long],
    [number, wide],
    [number, deep],
    [{ type: 'object', additionalProperties: { $ref: '#' } }, deep],
    [{ additionalProperties: false }, wide],
    [{ required: Object.keys(wide) }, {}],
    [{ enum: Object.keys(wide) }, long],
    [{ pattern: long }, 'a'],
  ]
  for (const [schema, value] of cases) {
    const message = compile(schema)(value)
    assert.ok(
      Buffer.byteLength(message) < 2000 && message.includes('…') && !message.includes('\ufffd'),
      message,
    )
  }
})
