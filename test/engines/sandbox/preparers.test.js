import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { prepareOffThread } from '../../../dist/engines/preparer-threads.js'

/** Each repeat doubles the parser's work. */
const STUCK = `${'<T>('.repeat(60)}1${')'.repeat(60)}`

// The pool keeps nothing alive; in a run, the deadline's timer does.
const keepAlive = setInterval(() => {}, 1_000)
test.after(() => clearInterval(keepAlive))

const prepare = (source) => prepareOffThread(source, new AbortController().signal)

test('each of many programs at once gets its own answer, without types', async () => {
  const programs = await Promise.all(Array.from({ length: 50 }, (_, n) => prepare(`return ${n} as number`)))
  const results = await Promise.all(programs.map(({ code }) => (0, eval)(code)()))
  assert.deepEqual(results, [...results.keys()])
})

test('stuck preparations hold up no other, and stop when their runs end', async () => {
  const ending = new AbortController()
  let settled = 0
  const stuck = [1, 2].map(() => prepareOffThread(STUCK, ending.signal).finally(() => settled++))
  assert.match((await prepare('return 42')).code, /return 42/)
  assert.equal(settled, 0)

  ending.abort()
  await Promise.all(stuck.map((job) => assert.rejects(job, { name: 'AbortError' })))
  while (process.report.getReport().workers.length > 1) await sleep(10)
  assert.match((await prepare('return 43')).code, /return 43/)
})
