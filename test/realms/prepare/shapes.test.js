import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { run } from '../../support/prepared.js'

const MAIN = 'async function main() { return await step(5) }\n'
const FAILING_MAIN = "async function main() { return await step('fail') }\n"
const ARROW = 'async () => { return await step(5) }'

function check(source, expected) {
  test(JSON.stringify(source), async () => {
    const { result, steps, error, warnings } = await run(source)
    assert.deepEqual(
      { result, steps, error, warnings },
      { result: undefined, steps: [], error: undefined, warnings: [], ...expected },
    )
  })
}

function runsOnce(title, sources) {
  describe(`${title}: runs once and gives the result`, () => {
    for (const source of sources) check(source, { result: 5, steps: [5] })
  })
}

runsOnce('fences', [
  '```\nreturn step(5)\n```',
  '```TypeScript title="a.ts"\nreturn step(5)\n```',
  '```whatever\nreturn step(5)\n```',
  '~~~js\nreturn step(5)\n~~~',
  '````ts\n/*\n```\n*/ return step(5)\n````',
  '```ts\n/*\n```\n*/ return step(5)\n```',
  '```ts\nreturn step(5)',
  '```ts\nreturn step(5)```',
  '```ts return step(5)```',
  '```return step(5)```',
  '`return step(5)`',
  'return step(5)\n```',
  '\ufeff\n\n   ```ts\r\n   return step(5)\r\n   ```\r\n',
  '```ts\rreturn step(5)\r```',
  "Here's the `plan`:\n\n```ts\nreturn step(5)\n```\nIt returns five. Note (1)",
  'Code:\n```ts\nreturn step(5)\n```',
  'Code:\n```\nstep(5)\n```\n',
  'Reads src/*.ts: ```ts\nreturn step(5) /* five */\n```',
  'First:\n```ts\nconst n = 5\n```\nThen:\n```ts\n[n].map(step)[0]\n```',
  'const n = 5\n```ts\nreturn step(n)\n```',
  '```ts\n#!/usr/bin/env node\nreturn step(5)\n```',
  '\ufeff#!/usr/bin/env node\nreturn step(5)',
  '/*\n```ts\nreturn step(1)\n```\n*/\nreturn step(5)',
  'const text = `\n~~~\nreturn step(1)\n~~~\n`\nreturn step(5)',
  '// see ```\nreturn step(5)',
  'typescript\r\nreturn step(5)',
  '<code>\nreturn step(5)\n</code>\n',
  '<code lang="ts">```ts\nreturn step(5)\n```</code>',
])

runsOnce('a lone function', [
  ARROW,
  `(${ARROW});`,
  `(${ARROW}) satisfies Function`,
  'async function () { return step(5) }',
  '// Adds.\ntype N = number\nconst n: N = 5\nasync function (): Promise<N> { return step(n) };',
  '(async function named() { return step(5) })',
  '<T,>() => step(5)',
])

runsOnce('main', [
  MAIN,
  ...[
    'main()',
    'main',
    'await main();',
    'void main()',
    'return main()',
    'main().catch(console.error)',
    'await main().then(console.log).catch(console.error).finally(() => {})',
    'void main().then((n) => { console.log(n); process.exit(0) })',
    'main(); console.log("started")',
    'await main().catch(console.error)\nconsole.log("done")',
    'main(); const later = 1',
    'try { await main() } catch (error) { console.error(error) }',
    'if (true) main()',
    'if (require.main === module) { main() }',
    'if (typeof require !== "undefined" && require.main === module) main().catch(console.error)',
    'if (import.meta.main) await main()',
    'if (import.meta.url === `file://${process.argv[1]}`) main()',
    'const result = await main()',
    'const n = await main(); n',
    'const table = { main: 1 }; [table.main].forEach((main) => main); "main()" // main()',
    'function unused() {}',
    'eval("main()")',
  ].map((rest) => MAIN + rest),
  `main()\n${MAIN}`,
  'const five = () => 5\nasync function go() { return step(five()) }\nawait go()\nconsole.log("done")',
  `const main = ${ARROW}`,
  'function main(n = 2) { return n ? again(n) : step(5) }\nfunction again(n) { return main(n - 1) }',
  'async function main() { return 4 }\nasync function start() { return step((await main()) + 1) }',
  'const N = 5\nconst get = () => N\nasync function report() { return step(get()) }',
  'async function report() { return step(5) }\nawait report()\nconsole.log("done")',
])

runsOnce('a function called in place', [
  `(${ARROW})()`,
  `await (${ARROW})();`,
  `void (${ARROW})()`,
  `;(${ARROW})().catch(console.error)`,
  '(async function () { return step(5) }())',
  'void async function () { return step(5) }()',
  `const a = 1\nawait (${ARROW})()\nconsole.log(a)`,
])

runsOnce('exports', [
  `export default ${MAIN}`,
  `export default ${MAIN}main()`,
  `export default ${ARROW}`,
  'export default async function () { return step(n) }\nconst n = 5',
  'export default await step(5)',
  'export default step(5) as Promise<number>\n;[1].forEach(() => {})',
  'const n = await step(5)\nexport default n',
  `const wrap = (f) => f\nconst go = wrap(${ARROW})\nexport default go`,
  `const wrap = (f) => f\nconst go = wrap(${ARROW})\nexport default go\ngo()`,
  `export ${MAIN}`,
  `export const main = ${ARROW}`,
  'export const n = 5\nexport class A {}\nexport type T = 1\nstep(n)\nexport {}',
  `module.exports = ${ARROW}`,
  `exports.handler = ${ARROW}`,
  'const module = {}\nmodule.exports = () => step(1)\nstep(5)',
  ...[
    'export default main',
    'export default main()',
    'main()\nexport default main',
    'export { main }',
    'export { main as default }',
    'export default { main }',
    'export = main',
    'module.exports = main',
    'module.exports = { main }',
  ].map((rest) => MAIN + rest),
])

runsOnce('a last expression', [
  'step(5) // five',
  'await step(5);;',
  'step(helper())\nfunction helper() { return 5 }\ninterface After {}',
  'if (false) step(1); else if (true) { step(5) } else step(2)',
  'try { await step(5) } catch { 1 } finally { 2 }',
  'try { null.x } catch { step(5) }',
  'switch (2) { case 1: step(1); break; case 2: 0; case 3: { step(5); break } default: step(2) }',
  'let n\nn = await step(5)',
  'let n\nfor await (n of [step(5)]);\nn',
  '{ const n = 5; step(n) }',
])

runsOnce('names of its own', [
  'const name = 1, URL = 1, crypto = 1, Error = 1, Object = 1, Promise = 1, undefined = 1\nstep(5)',
  `const _$0$call = 1, _$1$firstDefined = 1\n${MAIN}main().catch(console.error)`,
  'const Object = 1\nnamespace N { export let n = 5 }\nstep(N.n)',
  'total = 5; with ({}) return step(total)',
])

describe('a closing object literal', () => {
  check('const a = 1, b = 2;\n{ a, b }', { result: { a: 1, b: 2 } })
  check('{ a: 1 };', { result: { a: 1 } })
  check('const n = await step(5);\n{\n  n,\n  "twice": n * 2 as number,\n}', {
    result: { n: 5, twice: 10 },
    steps: [5],
  })
  check('{ "only": "a string" }', { result: { only: 'a string' } })
})

describe('a lone string', () => {
  check('`only ${1} string`', { result: 'only 1 string' })
  check('"only a string"', { result: 'only a string' })
})

describe('a last expression that is there for its effect gives no result', () => {
  for (const source of [
    'console.log(1)',
    '[1].forEach((n) => n)',
    'const xs = []; xs.push(1)',
    'const o = {}; o.self = o',
    'let n = 0; n++',
    'setTimeout(() => {}, 0)',
    '"use strict"',
    '',
  ]) {
    check(source, {})
  }
})

describe("a handler that only reports does not hide main's failure", () => {
  for (const rest of [
    'main().catch(console.error)',
    'main().catch((error) => { console.error(error); process.exit(1) })',
    'await main().then(console.log, console.error)\nconst after = 1',
  ]) {
    test(rest, async () => {
      const { error, logs, steps } = await run(FAILING_MAIN + rest)
      assert.deepEqual([error.message, logs, steps], ['step failed', ['Error: step failed'], ['fail']])
    })
  }
  check(`${FAILING_MAIN}main().catch(() => 'recovered')`, { result: 'recovered', steps: ['fail'] })
  check(`${MAIN}main().then((n) => n + 1)`, { result: 6, steps: [5] })
})

describe('what is not run is named in a warning', () => {
  for (const [source, pattern] of [
    [`${MAIN}return 1`, /never called.*`main`/],
    [`export default ${ARROW}\nreturn 1`, /never called.*export default/],
    ['function a() { step(1) }\nfunction b() { step(2) }', /never called.*`a`, `b`/],
    ['function remove(id) { step(id) }', /never called.*`remove`/],
    ['function removeAll() { step(1) }\nconsole.log("dry run")', /never called.*`removeAll`/],
    ['```ts\nreturn 1\n```\n```ts\nreturn step(2)\n```', /from line 5 was not run/],
    ['```bash\nnpm i\n```\n```ts\nreturn 1\n```', /from line 2 was not run/],
    ['```ts\n1\n```\nOutput:\n```\nstep(2)\n```', /from line 6 was not run/],
    ['Note\nawait step(2)\nand then\n```ts\n1\n```', /from line 1 was not run/],
  ]) {
    test(JSON.stringify(source), async () => {
      const { warnings, steps, error } = await run(source)
      assert.deepEqual([error, steps], [undefined, []])
      assert.match(warnings.join(), pattern)
    })
  }
  check('function unused() { step(1) }\n2', { result: 2 })
})

describe('a const enum can be used above its declaration', () => {
  check('const n = E.B\nconst enum E { A, B }\nreturn n', { result: 1 })
  check('function f() { return E.A; const enum E { A = "a" } }\nf()', { result: 'a' })
  check(
    '"use strict"\nreturn [E.C, E.D]\nexport const enum E { A = 1, B = A << 1, C = -(-A - B), D = `d` }',
    { result: [3, 'd'] },
  )
  check('const enum A { X = 2 }\nconst enum B { Y = A.X }\nB.Y', { result: 2 })
})

describe("a helper's value does not stand in for a last expression", () => {
  check('const one = () => 1\nconst load = () => step(one())\nawait load()\n;[].at(0)', { steps: [1] })
})

describe('importing a tool is harmless', () => {
  check('import { external_add } from "./tools"\ntypeof external_add', { result: 'undefined' })
})
