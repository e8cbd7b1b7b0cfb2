// Each program in typescript-programs.txt must give the same result as it does after the TypeScript compiler.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import vm from 'node:vm'
import ts from 'typescript'
import { prepare, run } from '../../support/prepared.js'

const programs = readFileSync(new URL('typescript-programs.txt', import.meta.url), 'utf8')
  .split(/^\/\/ == /m)
  .slice(1)
  .map((entry) => /(.*)\n([^]*)/.exec(entry).slice(1))

async function resultAfterCompiler(source, useDefineForClassFields) {
  const compilerOptions = { target: 'es2022', module: 'es2022', useDefineForClassFields }
  const body = ts.transpileModule(source, { compilerOptions }).outputText.replace(/^export (?:\{\};)?/gm, '')
  return JSON.parse(JSON.stringify(await vm.runInNewContext(`(async () => {${body}})()`)))
}

for (const [title, source] of programs) {
  test(title, async () => {
    // With defined fields, TypeScript refuses a field that reads a parameter property.
    const expected = await resultAfterCompiler(source, !title.includes('assigned fields'))
    for (const text of [source, source.replaceAll('\n', '\r\n')]) {
      const { result, error } = await run(text)
      assert.equal(error, undefined)
      assert.deepEqual(result, expected)
      assert.equal(prepare(text).code.split('\n').length, text.split('\n').length + 1)
    }
  })
}
