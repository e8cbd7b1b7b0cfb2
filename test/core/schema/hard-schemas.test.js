// Done naively, each of these takes longer than the run's deadline or overflows the stack.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { loadCore } from '../../../dist/core/load.js'
import { loadWasmCore } from '../../../dist/core/wasm.js'
import { closed, compile, nest } from './support.js'

const ref = (name) => ({ $ref: `#/$defs/${name}` })
const self = { $ref: '#' }
const range = (count, make) => Array.from({ length: count }, (_, index) => make(index))

/** Definitions 0 to `length`, each made from a reference to the next. */
function chain(length, link, last) {
  const $defs = Object.fromEntries(range(length, (index) => [index, link(ref(index + 1), index)]))
  return { ...ref(0), $defs: { ...$defs, [length]: last } }
}

for (const [name, load] of Object.entries({ default: loadCore, WebAssembly: loadWasmCore })) {
  describe(`the ${name} core`, () => {
    const on = (schema) => compile(schema, load())

    for (const keyword of ['allOf', 'anyOf']) {
      test(`answers a $ref that fans out through ${keyword} to 2^200 paths`, () => {
        const schema = chain(200, (next) => ({ [keyword]: [next, next] }), {
          properties: { a: { maximum: 1 } },
        })
        for (const check of [on(schema), on({ ...schema, unevaluatedProperties: false })]) {
          assert.equal(check({ a: 1 }), undefined)
          assert.equal(check({ a: 2 }), '/a must be <= 1, got 2')
        }
      })
    }

    test('answers a recursive union whose branches all descend', () => {
      const branch = (key) => ({ properties: { next: self, [key]: true }, required: [key] })
      const check = on({
        type: 'object',
        anyOf: [branch('a'), branch('b'), branch('c')],
        unevaluatedProperties: false,
      })
      const list = (last) => nest(255, last, (next) => ({ next, b: 1, c: 1 }))
      assert.equal(check(list({ a: 1 })), undefined)
      assert.match(check(list({ a: 1, z: 1 })), /^(\/next){8}\/…(\/next){7}\/z is not allowed/)
    })

    test('takes any JSON, 1,000 deep, by a recursive schema', () => {
      const check = on({
        anyOf: [
          { type: 'string' },
          { type: 'array', items: self },
          { type: 'object', additionalProperties: self },
        ],
      })
      const value = (depth, leaf) => nest(depth, leaf, (inner, level) => (level % 2 ? [inner] : { inner }))
      assert.equal(check(value(1000, 'leaf')), undefined)
      assert.match(check(value(800, 5)), /\/inner must be a string, an object or an array, got 5$/)
    })

    test('takes a value 256 deep with six schemas to each level', () => {
      const next = nest(4, self, (inner) => ({ anyOf: [{ type: 'null' }, inner] }))
      const check = on({ allOf: [closed({ next }), { type: 'object' }] })
      assert.equal(check(nest(256, null, (next) => ({ next }))), undefined)
      assert.match(check(nest(256, 5, (next) => ({ next }))), /\/next must be an object or null, got 5$/)
    })

    test('compares values 999 deep', () => {
      const deep = (leaf, swap) => nest(999, leaf, (a) => (swap ? { a, b: 0 } : { b: 0, a }))
      const check = on({ uniqueItems: true })
      assert.equal(check([deep(1, false), deep(2, true)]), undefined)
      assert.match(check([deep(1, false), deep(1, true)]), /^\/1 must be unique/)
    })

    test('compiles a schema nested 900 deep', () => {
      const check = on(nest(900, { type: 'string' }, (items) => ({ items })))
      assert.match(check(nest(900, 1, (inner) => [inner])), /must be a string, got 1$/)
    })

    test('gives a clear error when schema and value together go too deep', () => {
      const check = on(nest(100, { items: self }, (inner) => ({ allOf: [inner, true] })))
      assert.match(
        check(nest(500, [], (inner) => [inner])),
        /^cannot be checked: the value is nested too deeply/,
      )
    })

    test('gives a clear error for a dynamic reference to itself', () => {
      assert.match(on({ $dynamicAnchor: 'a', $dynamicRef: '#a' })(1), /refers to itself without end/)
    })

    test('gives a clear error for exponentially many dynamic scopes', () => {
      const resource = (id, next) => ({ $id: id, $dynamicAnchor: id, $ref: `root${next.$ref}` })
      const fork = (next, index) => ({ allOf: [resource(`a${index}`, next), resource(`b${index}`, next)] })
      assert.match(
        on({ $id: 'root', ...chain(60, fork, true) })(1),
        /dynamic anchors combine in over 256 ways/,
      )
    })

    test('refuses a chain of 20,000 references at set-up', () => {
      assert.throws(() => on(chain(20_000, (next) => next, true)), /chain of over 1000 references/)
    })
  })
}
