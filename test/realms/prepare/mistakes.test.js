import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { prepare } from '../../support/prepared.js'

describe('a mistake that raises no error gets a warning', () => {
  for (const [source, pattern] of [
    ['rows\n  .filter(\n    async (row) => ok(row))', /^Line 2 .*`filter` does not await it, so every item/],
    ['rows?.some(async function () {})', /`some`/],
    ['return rows.find(ok)\nasync function ok() {}', /`find`/],
    ['const ok = async () => false\nrows.every(ok)', /^Line 2 .*`every`/],
    ['rows.sort(async (a, b) => a - b)', /nothing is sorted/],
    ['let sum = 0\nrows.forEach(async (n) => { sum += await f(n) })\nreturn { sum }', /^Line 2 .*`sum`/],
    ['const out = []\nrows.forEach(async (n) => out.push(await f(n)))\nreturn out.length', /`out`/],
    ['if (external_exists({})) return 1', /tests a Promise/],
    ['const ok = async () => false\nreturn ready && ok() ? 1 : 2', /^Line 2 tests a Promise/],
    ['const user = external_find({})\nif (!user) return 1', /^Line 2 tests a Promise/],
    ['const page = external_list({})\nObject.keys(page)', /^Line 2 lists the fields/],
    ['const byId = new Map<string, 1>()\nJSON.stringify({ a: [byId] }, null, 2)', /^Line 2 gives a Map/],
    ['Object.values(new Set([1]))', /gives a Set to `Object.values`/],
    ['const a = 1\nreturn\n  a + 1', /^Line 2 returns nothing/],
    ['async ({ external_add }) => external_add({})', /called without arguments/],
    ['async function main(tools) { return tools.add({}) }', /called without arguments/],
  ]) {
    test(JSON.stringify(source), () => {
      const { warnings = [] } = prepare(source)
      assert.equal(warnings.length, 1)
      assert.match(warnings[0], pattern)
    })
  }
})

describe('what only looks like one gets none', () => {
  for (const source of [
    '// rows.filter(async () => 1)\nreturn ["rows.filter(async () => 1)", /.some(async )/]',
    'const ok = async () => 1\nreturn ((ok) => rows.filter(ok))(Boolean)',
    'const out = []\nrows.forEach(async (n) => out.push(await f(n)))\nreturn { out }',
    'let sum = 0\nrows.forEach(async (n) => { sum += n })\nreturn sum',
    'rows.forEach(async (n) => { let sum = 0; sum += await f(n) })\nconst sum = 1\nreturn sum',
    'if (await external_exists({})) return 1',
    'let pending = external_find({})\npending = await pending\nif (pending) return 1',
    'const external_find = () => false\nif (external_find()) return 1',
    'const byId = new Map()\nJSON.stringify([...byId]) + JSON.stringify(byId, replacer)',
    'if (done) return\nstep(1)',
    'exports.handler = async (event) => step(1)',
  ]) {
    test(JSON.stringify(source), () => {
      const { warnings, error } = prepare(source)
      assert.deepEqual([warnings, error], [undefined, undefined])
    })
  }
})

test('there are at most five such warnings', () => {
  assert.equal(prepare('if (external_a()) step(1)\n'.repeat(100)).warnings.length, 5)
})
