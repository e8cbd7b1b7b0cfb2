// What no tool should throw or return, though some will.
const fail = () => {
  throw new Error('trap')
}
const http = (fields) =>
  Object.assign(new Error('bad gateway'), { name: 'HttpError', ...fields, status: 502 })
const KEPT = /^HttpError 502 bad gateway$/
const huge = (character = 'x') => character.repeat(2e6)
const nest = (levels, wrap) => Array.from({ length: levels }).reduce(wrap, 'leaf')
const fieldsOf = (count, value) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, value]))
const trapped = (target, ...traps) => new Proxy(target, Object.fromEntries(traps.map((trap) => [trap, fail])))

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {})
  revoke()
  return proxy
}

function* endless(item) {
  for (;;) yield item()
}

function cycle(object = {}) {
  return Object.assign(object, { self: object })
}

class StatusError extends Error {
  get status() {
    return 404
  }
}

/** Each has what makes it, and a pattern for `${name} ${status} ${message}` of the error that the program gets. */
export const ODD_THROWS = {
  'a huge body': [() => http({ body: huge() }), KEPT],
  'a body that grows in JSON': [() => http({ a: huge('\0'), b: huge('😀'), c: huge('\ud800') }), KEPT],
  'a huge message': [() => http({ message: huge() }), /^HttpError 502 xxx/],
  'a huge name': [() => http({ name: huge() }), /^xxx/],
  'a huge key': [() => http({ [huge()]: 1 }), KEPT],
  'a huge Buffer': [() => http({ body: Buffer.alloc(2e7) }), KEPT],
  'a huge sparse array': [() => http({ rows: Array(2 ** 32 - 1) }), KEPT],
  'many fields': [() => http(fieldsOf(3e4, 'x'.repeat(100))), KEPT],
  'many large fields': [() => http(fieldsOf(1000, Array(2e4).fill(huge()))), KEPT],
  'a deep field': [() => http({ deep: nest(1e4, (part) => ({ part })) }), KEPT],
  'a tree of shared parts': [() => http({ tree: nest(30, (part) => [part, part]) }), KEPT],
  'a long chain of causes': [
    () => http({ cause: nest(2000, (cause) => new Error('inner', { cause })) }),
    KEPT,
  ],
  'a cycle': [() => cycle(http({ loop: cycle() })), KEPT],
  'an endless iterator': [() => http({ items: endless(() => 1) }), KEPT],
  'a field that cannot be read': [
    () => Object.defineProperty(http({ proxy: revoked() }), 'body', { get: fail, enumerable: true }),
    KEPT,
  ],
  'a hostile toJSON': [() => http({ toJSON: fail, body: { toJSON: fail } }), KEPT],
  'a thenable': [() => http({ then: fail }), KEPT],
  'a proxy that hides its keys': [() => trapped(http(), 'ownKeys'), KEPT],
  'a status from a getter': [() => new StatusError('gone'), /^Error 404 gone$/],
  'a huge AggregateError': [
    () => new AggregateError(Array(1e5).fill(http({ rows: Array(2e4).fill(1) })), 'all'),
    /^AggregateError undefined all$/,
  ],
  'a plain object with a huge body': [() => ({ body: huge(), status: 502 }), /^Error 502 \{"body":"xxx/],
  'a huge string': [huge, /^Error undefined xxx/],
  'a huge boxed string': [() => Object(huge()), /^Error undefined xxx/],
  bytes: [() => Buffer.alloc(2e7), /^Error undefined \[0,0/],
  'a symbol': [() => Symbol('s'), /^Error undefined Symbol\(s\)$/],
  null: [() => null, /^Error undefined null$/],
  'an object without a prototype': [() => Object.create(null), /^Error undefined \{\}$/],
  'a proxy whose traps throw': [
    () => trapped({}, 'get', 'has', 'ownKeys', 'getPrototypeOf'),
    /cannot be read/,
  ],
  'a revoked proxy': [revoked, /cannot be read/],
}

const selfResolving = { then: (resolve) => resolve(selfResolving) }

/** Replies that become an error which the program can catch. Each has what makes it, and a pattern for the message. */
export const REFUSED_REPLIES = {
  'a cycle': [cycle, /circular reference at self/],
  'a function': [() => fail, /is a function/],
  'a symbol': [() => Symbol('s'), /is a symbol/],
  'a revoked proxy': [revoked, /revoked/],
  'a revoked proxy inside': [() => [revoked()], /revoked/],
  'a proxy whose traps throw': [() => trapped({}, 'ownKeys'), /^trap$/],
  'a getter that throws': [() => Object.defineProperty({}, 'a', { get: fail, enumerable: true }), /^trap$/],
  'a toJSON that throws': [() => ({ toJSON: fail }), /^trap$/],
  'a toJSON that throws what cannot be read': [
    () => ({
      toJSON() {
        throw revoked()
      },
    }),
    /cannot be read/,
  ],
  'a then that throws': [() => ({ then: fail }), /^trap$/],
  'a then that cannot be read': [() => Object.defineProperty({}, 'then', { get: fail }), /^trap$/],
  'a thenable that resolves to itself': [() => selfResolving, /never gives a value/],
  'promises that reject unawaited': [
    () => ({ users: [1, 2].map(async () => fail()) }),
    /users\[0\] is a Promise/,
  ],
}

/** Replies that end the run. Each has what makes it, and the limit that it passes. */
export const ENDLESS_REPLIES = {
  'an endless iterator': [
    () => endless(() => ({ page: Buffer.alloc(1e5).toString('hex') })),
    /maxToolResultBytes/,
  ],
  'a huge sparse array': [() => Array(2 ** 32 - 1), /maxToolResultBytes/],
  'a huge string': [() => 'x'.repeat(4e7), /maxToolResultBytes/],
  'a toJSON that never bottoms out': [
    function deeper() {
      return { toJSON: () => [deeper()] }
    },
    /maxDepth/,
  ],
}
