import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { describe, test } from 'node:test'
import { assertAgreement } from './agreement.js'
import { mutate, scramble } from './mutations.js'

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8')
const programs = read('programs.txt')
  .split(/^\/\/ == /m)
  .slice(1)
  .map((entry) => /(.*)\n([^]*)/.exec(entry).slice(1))
const corpus = JSON.parse(read('../../corpus/model-programs.json')).map(({ program }) => program)

// For a longer search: MUTATIONS=3000000 SEED=2 npm test -- test/prepare/plain
const MUTATIONS = Number(process.env.MUTATIONS ?? 40_000)
const SEED = Number(process.env.SEED ?? 1)

function countAccepted(sources) {
  let accepted = 0
  for (let left = MUTATIONS; left > 0; left--) if (assertAgreement(sources.next().value)) accepted++
  return accepted
}

describe('the core prepares, as the full parser does', () => {
  for (const [title, source] of [...programs, ['the shop', read('../../../examples/shop/program.ts')]]) {
    test(title, () => {
      assert.ok(assertAgreement(source))
      assert.ok(assertAgreement(source.replaceAll('\n', '\r\n')))
    })
  }

  test('or declines, programs with a few tokens changed', () => {
    const originals = [...programs.map(([, source]) => source), ...corpus.filter(assertAgreement)]
    assert.ok(countAccepted(mutate(originals, SEED)) > MUTATIONS / 10)
  })

  test('or declines, short runs of the tokens that TypeScript reads in two ways', () => {
    assert.ok(countAccepted(scramble(SEED)) > MUTATIONS / 100)
  })
})

describe('the core declines what only the full parser would refuse', () => {
  for (const source of [
    'return async (a): a is string => true',
    'interface Row<declare> {}\nreturn 1',
    'if (a) namespace as any\nreturn 1',
  ]) {
    test(JSON.stringify(source), () => assert.equal(assertAgreement(source), false))
  }
})

describe('the core never reads a type that it does not know as JavaScript', () => {
  for (const source of [
    'return f<`a`>(1)',
    'return f<A<`a`>>(1)',
    'return f<A, `a`>\n(1)',
    'return f<{ a }>(1)',
    'return f<A,>(1)',
    'return f<`a`>\ng()',
    'return f<`a`> /2/ 3',
    'return (x): ({ a }) => b => c',
    'return a ? (b) : c => d',
    'return a + b as number * c',
  ]) {
    test(JSON.stringify(source), () => assert.equal(assertAgreement(source), false))
  }
})
