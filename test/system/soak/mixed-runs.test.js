// Proof that the checks of `npm run soak` can fail.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import { describe, test } from 'node:test'
import { IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { kindOf, KINDS } from '../../../bench/soak/mix.js'
import { soak } from '../../../bench/soak/run.js'
import { growing, memoryLimitMb, needsProc, RUNS } from './support.js'

/** An isolate transport whose runs go through `intercept(options, run)`. */
function tampered(t, intercept) {
  const transport = new IsolatedVmCodeModeTransport({ memoryLimitMb })
  const run = transport.run.bind(transport)
  transport.run = (options) => intercept(options, run)
  t.after(() => transport.close())
  return transport
}

describe('the soak', needsProc, () => {
  test('a short one has every kind of run', () => {
    assert.deepEqual(new Set(Array.from({ length: RUNS }, (_, n) => kindOf(n + 1))), new Set(KINDS))
  })

  test('it sees memory and descriptors leak', async (t) => {
    const leaked = []
    t.after(() => leaked.splice(0).forEach(({ descriptor }) => closeSync(descriptor)))
    const transport = tampered(t, (options, run) => {
      const descriptor = openSync('/dev/null')
      leaked.push({ descriptor, offHeap: Buffer.alloc(8e6, 1), onHeap: new Array(1e5).fill(0.5) })
      return run(options)
    })
    const { readings } = await soak({ transport, runs: 10, atOnce: 1 })
    assert.deepEqual(growing(readings), ['memoryMb', 'heapMb', 'descriptors'])
  })

  test('it sees the threads and descriptors of leaked processes', async (t) => {
    const transport = tampered(t, (options, run) => {
      // Each process is allowed a thread, so these must have several.
      const child = spawn(process.execPath, ['--eval', 'setTimeout(() => {}, 300_000)'], { stdio: 'ignore' })
      t.after(() => child.kill())
      return run(options)
    })
    const found = growing((await soak({ transport, runs: 10, atOnce: 1 })).readings)
    for (const key of ['threads', 'descriptors', 'processes'])
      assert.ok(found.includes(key), `${key} in ${found}`)
  })

  test("it sees a lost answer, and one that is another run's", async (t) => {
    const transport = tampered(t, async (options, run) => {
      if (options.program === kindOf(1).code(1)) return new Promise(() => {})
      if (options.program === kindOf(3).code(3)) return { success: true, result: 4, logs: [] }
      return run(options)
    })
    const { faults } = await soak({ transport, runs: 10, atOnce: 1, patienceMs: 500 })
    // On a slow machine, other runs may outlast this patience too.
    assert.equal(faults.find(({ n }) => n === 1)?.got, 'no answer')
    assert.match(faults.find(({ n }) => n === 3)?.got, /"result":4/)
  })
})
