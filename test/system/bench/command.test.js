// The benchmark as a command, on our own transport alone, so that no peer has to be installed.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { assertAnswer } from '../../../bench/lib/workloads.js'
import { SECTIONS } from '../../../bench/sections/index.js'

const main = fileURLToPath(new URL('../../../bench/main.js', import.meta.url))
const bench = (...args) =>
  spawnSync(process.execPath, ['--no-node-snapshot', main, ...args], { encoding: 'utf8' })

test('results are printed and saved, and can be reported again', (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'))
  t.after(() => rmSync(folder, { recursive: true }))
  const [json, svg] = [join(folder, 'results.json'), join(folder, 'chart.svg')]

  const first = bench('--only', 'parallel', '--contenders', 'isolate', '--rounds', '1', '--json', json)
  assert.equal(first.status, 0, first.stderr)
  assert.match(first.stdout, /Isolate transport +[\d,.]+ ms/)
  assert.ok(JSON.parse(readFileSync(json, 'utf8')).sections.parallel.isolate.runs > 0)

  const again = bench('--from', json, '--markdown', '--chart', svg)
  assert.match(again.stdout, /<!-- table: parallel -->[^]*\| Isolate transport \|/)
  assert.match(readFileSync(svg, 'utf8'), /^<svg[^]*500 calls under Promise\.all[^]*<\/svg>/)
})

test('a misspelt name is refused, with the right ones', () => {
  const { status, stderr } = bench('--only', 'shop,paralel')
  assert.equal(status, 2)
  assert.match(stderr, /"paralel" is none of .*parallel/)
})

test("a wrong answer, or an earlier run's, is not accepted", () => {
  const check = (result) => () => assertAnswer({ success: true, result }, { answer: 5 }, 2)
  assert.doesNotThrow(check({ salt: 2, answer: 5 }))
  assert.throws(check({ salt: 2, answer: 6 }), /wrong answer/)
  assert.throws(check({ salt: 1, answer: 5 }), /wrong answer/)
})

test('a goal is met at its ratio, and missed below it', () => {
  const verdicts = (name, process, base) =>
    SECTIONS[name].goals({ process, 'isolated-vm': base }).flatMap((goal) => (goal ? [goal.met] : []))
  assert.deepEqual(verdicts('shop', { medianMs: 2 }, { medianMs: 4 }), [true])
  assert.deepEqual(verdicts('shop', { medianMs: 2.01 }, { medianMs: 4 }), [false])
  assert.deepEqual(verdicts('throughput', { perSecond: 510 }, { perSecond: 300 }), [true])
  assert.deepEqual(verdicts('throughput', { perSecond: 509 }, { perSecond: 300 }), [false])
})
