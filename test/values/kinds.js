// Values of every kind that JSON lacks.
import { runInNewContext } from 'node:vm'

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
export const EPOCH = '"1970-01-01T00:00:00.000Z"'

/** Each has the value and its JSON. Made anew, since iterators are used up. */
export const lossless = () => ({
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
})

/** Each has the value, its JSON and its warning. */
export const LOSSY = {
  'many NaNs': [
    { rows: [{ 'a b': NaN }, NaN] },
    '{"rows":[{"a b":null},null]}',
    /^NaN at rows\[0\]\["a b"\] in /,
  ],
  'an infinity in a typed array': [Float32Array.of(-Infinity), '[null]', /^-Infinity at \[0\]/],
  'a bare NaN': [NaN, 'null', /^NaN in .* became null/],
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
