import assert from 'node:assert/strict'
import { test } from 'node:test'
import { prepare, run } from '../../support/prepared.js'

test('names are the identifiers that may be tools, each once', () => {
  const { names, probed, dynamic } = prepare(`
    declare function external_declared(): void // external_comment
    type T = typeof external_typed
    const o = { external_key: 'external_text', external_short }
    o.external_member
    external_a(\`\${external_b}\`); external_a()
    class A { f = () => searchTools(this) }
    if (typeof (external_c as any) === 'function') describeTools()`)
  const expected = ['external_short', 'external_a', 'external_b', 'external_c']
  assert.deepEqual(
    { names, probed, dynamic },
    { names: expected, probed: ['external_c'], dynamic: undefined },
  )
})

test('every way to the global object makes a program dynamic', () => {
  for (const source of [
    '(globalThis as any)["external_" + id]',
    'glob\\u0061lThis',
    'this[id]',
    '(function () { return this })()',
    'class A { [this.key]() {} }',
    'class A extends this.B {}',
    '(0, eval)(id)',
    'new Function(id)',
    '(() => {}).constructor(id)',
    '(() => {})["constructor"](id)',
    '(() => {})[`constructor`](id)',
    'const { constructor } = () => {}',
  ]) {
    assert.equal(prepare(source).dynamic, true, source)
  }
})

test('nesting that overflows the stack is reported, and the next program is not affected', async () => {
  for (const source of ['['.repeat(50_000), `a${'.b'.repeat(50_000)}`, `let a: ${'A<'.repeat(50_000)}`]) {
    assert.match(prepare(source).error.message, /nested too deeply/)
  }
  assert.equal((await run('1 + 1')).result, 2)
})

test('a message stays short whatever it quotes', () => {
  const name = 'a'.repeat(100_000)
  assert.equal(prepare(`let ${name}; let ${name}`).error.message.length, 1000)
})

test('mistakes that concern only types do not stop a program', async () => {
  const { result } = await run(`
    type A = 1; type A = 2
    declare const step: any; declare const step: any
    class B { abstract f(): void; override g(a?: 1, b: 2) { return 3 } }
    new B().g()`)
  assert.equal(result, 3)
})

test('line separators keep their meaning', async () => {
  const source =
    'let a = 1\u2028let b = "\u2028" // note\u2029return [a, b, `\u2029`, String.raw`\u2028`, "\\\u2028"]'
  assert.deepEqual((await run(source)).result, [1, '\u2028', '\u2029', '\u2028', ''])
})
