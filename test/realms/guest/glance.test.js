// What passes at a glance goes to JSON.stringify unchecked, so nothing may pass that the full rules would change.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isPlainAtAGlance } from '../../../dist/realms/guest/glance.js'

const cycle = { list: [] }
cycle.list.push(cycle)
const holeAndName = Object.assign(new Array(2), { 1: 'a', name: 'b' })

test('small plain data passes', () => {
  for (const value of [null, 'a', 0, false, [], {}, [{ a: [1, null], b: { c: 'd' } }, [true]]])
    assert.ok(isPlainAtAGlance(value), JSON.stringify(value))
})

for (const [name, value] of Object.entries({
  NaN: NaN,
  'an infinity': -Infinity,
  'a BigInt': 1n,
  'a symbol': Symbol('a'),
  'a function': () => {},
  'a Map': new Map(),
  'a Date': new Date(),
  'a promise': Promise.resolve(),
  'an instance': new (class Stack extends Array {})(),
  'an array in an object’s clothes': Object.setPrototypeOf([1], Object.prototype),
  'an object in an array’s clothes': Object.create(Array.prototype),
  'a hidden toJSON': Object.defineProperty({}, 'toJSON', { value: () => 1 }),
  'an array with a named field': Object.assign([1], { total: 1 }),
  'an array with a field that reads as a number': Object.assign(new Array(1), { '0.0': 1 }),
  'an array with a hole and a named field': holeAndName,
  'a sparse array': new Array(2 ** 31),
  'a getter, which is not run': Object.defineProperty({}, 'a', { enumerable: true, get: assert.fail }),
  'a cycle': cycle,
  'a long text': 'a'.repeat(20_000),
})) {
  test(`${name} does not pass, at any depth`, () => {
    for (const holder of [value, [value, 1], { a: { b: value, c: 1 } }]) assert.ok(!isPlainAtAGlance(holder))
  })
}
