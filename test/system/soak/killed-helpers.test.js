import assert from 'node:assert/strict'
import { test } from 'node:test'
import { soak } from '../../../bench/soak/run.js'
import { needsProc, oneHelper, RUNS } from './support.js'

test('the process transport loses no answer while its helpers are killed', needsProc, async (t) => {
  const transport = oneHelper()
  t.after(() => transport.close())
  const { faults, kills } = await soak({ transport, runs: RUNS, atOnce: 3, killEvery: 15 })
  assert.deepEqual(faults, [])
  assert.ok(kills > 0)
})
