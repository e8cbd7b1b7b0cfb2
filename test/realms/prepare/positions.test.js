import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { createCodeMode } from '../../../dist/index.js'
import { run } from '../../support/prepared.js'

/** `§` marks where the error belongs. */
function failsAtMark(marked, pattern) {
  test(JSON.stringify(marked), async () => {
    const lines = marked.slice(0, marked.indexOf('§')).split(/\r\n|\r|\n/)
    const { error, steps } = await run(marked.replace('§', ''))
    assert.match(`${error?.name}: ${error?.message}`, pattern)
    assert.deepEqual([error.line, error.column, steps], [lines.length, lines.at(-1).length + 1, []])
  })
}

describe('an error at run time keeps its line and column', () => {
  for (const source of [
    'const n: Map<string,\n  number> = §boom',
    '1 + §boom',
    '[1 as number, <number>2, §boom]',
    'Prose.\n\n  ```ts\n  const a = 1\n  a + §boom\n  ```',
    '```ts\nlet a\n```\ntext\n```ts\n1 + §boom\n```',
    '\ufeffconst a = §boom',
    'type A = {\r\n  a: 1\r\n}\r\nconst a = §boom',
    'type A = {\r  a: 1\r}\rconst a = §boom',
    'const s = "a\u2028b", t = `\u2029`\nconst a = §boom',
    'const s = { "a\u2028": "\u2028" }; const a = §boom',
    '/* \u2028 */ let b // note\u2029let c\u2028const a = §boom',
    'const s = "😀" as "😀", a = §boom',
    'enum E { A, B = 1 + §boom, C }',
    'const a = E.A + §boom; const enum E { A }',
    'enum\nE\n{ A,\n B } const a = §boom',
    'namespace A.B { export let x = 1; export const y = x + §boom }',
    'class A { constructor(private a: 1, public b = 2) { const c = §boom } } new A()',
    'class A { b = this.a + §boom; constructor(private a: 1) {} } new A()',
    'const f = (a: 1): {\n  a: 1\n} => a + §boom\nf()',
    'export default async () => 1 + §boom',
    'const main = () => Promise.resolve(); void main().then(() => 1 + §boom)',
  ]) {
    failsAtMark(source, /^ReferenceError: boom/)
  }
})

describe('a syntax error runs nothing and says what to write', () => {
  for (const [source, pattern] of [
    ['step(1)\nconst a = §;', /^SyntaxError: Unexpected token ';'\.$/],
    ['Text.\n```ts\nstep(1)\nf(1 §two)\n```\nMore.', /Unexpected token 'two', expected ","\.$/],
    ['```ts\nif (a) {\n  step(1)§\n```\n', /Unexpected end of the program/],
    ['const a = §"open\nstep(1)', /Unterminated string/],
    ['async function () {\n  const a = §;\n}', /Unexpected token ';'/],
    ['§"return await step(1)"', /without the quotes/],
    ['§{ "code": "return step(1)" }', /Send the code itself/],
    ['const a = 1;§\u200b', /U\+200B/],
    ['let a\nlet §a', /'a' has already been declared/],
    ['/*\n```ts\nstep(1)\n```\n*/\nconst a = §)', /Unexpected token/],
    ['[1].map((n) => §await step(n))', /only valid in async functions/],
    ['function f() { const a = §await step(1) }', /only valid in async functions/],
    ['function f() { §await (step(1)) }', /only valid in async functions/],
    ['class A { §@memo f() {} }', /Decorators are not supported/],
    ['class A { accessor §a = 1 }', /`accessor` fields are not supported/],
    ['§using a = open()', /try\/finally/],
    ['{ §await using a = open() }', /try\/finally/],
    ['const url = §import.meta.url', /`import.meta` is not available/],
    ['return <div §id="a">b</div>', /JSX is not supported/],
    ['def§ main():\n  return 1', /not Python/],
    ['const a = 1;§\\nreturn a', /escaped twice/],
    ['return §\\"a\\"', /escaped twice/],
    ['function f() { §export default 1 }', /top level/],
    ['class A extends B { §constructor(public a) { if (a) super() } }', /super\(\.\.\.\) as a statement/],
    ['§}); step(1); (async function () {', /Unexpected token '}'/],
    ['step(1) §/*', /Unterminated comment/],
  ]) {
    failsAtMark(source, pattern)
  }
})

describe('modules are not available', () => {
  for (const [source, pattern] of [
    ['step(1)\n§import fs from "fs"\nfs.read()', /"fs": modules are not available.*external_/],
    ['§import "dotenv/config"', /modules are not available/],
    ['§import { type A, randomUUID as id } from "node:crypto"\nid()', /global crypto/],
    ['§import * as url from "url"\n;({ url })', /globals URL and URLSearchParams/],
    ['§import b = require("node:buffer")\nb.Buffer', /global Buffer/],
    ['§export * from "a"', /modules are not available/],
    ['§export { a } from "a"', /modules are not available/],
    ['const a = 1\nconst Error = 1, m = await §import("node:crypto")', /^Error: .*global crypto/],
    ['const a = "x"\n§import(\na)', /^Error: Cannot import: modules are not available/],
  ]) {
    failsAtMark(source, pattern)
  }

  test('a dynamic import rejects, so that a program can fall back', async () => {
    assert.equal((await run('return import("a").catch(() => "fallback")')).result, 'fallback')
  })
})

test('the snippet counts lines as errors do', async () => {
  const source = 'const s = "\u2028"\rconst t = "\u2029"\r\nboom\n'
  const { error } = await createCodeMode({ tools: {} }).tool.execute({ code: source })
  assert.deepEqual([error.line, error.snippet], [3, 'boom'])
})
