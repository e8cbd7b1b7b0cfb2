// A short `npm run soak`. It mostly waits, so each has a file of its own, and they run side by side.
import assert from 'node:assert/strict'
import { ProcessCodeModeTransport } from 'codemode-isolate'
import { soak } from '../../../bench/soak/run.js'
import { judge } from '../../../bench/soak/verdict.js'

export const RUNS = 200
export const memoryLimitMb = 16
export const needsProc = { skip: process.platform !== 'linux' && 'needs /proc' }

export const growing = (readings) =>
  judge(readings)
    .filter(({ flat }) => !flat)
    .map(({ key }) => key)

export const oneHelper = () =>
  new ProcessCodeModeTransport({ memoryLimitMb, maxProcesses: 1, runsPerProcess: 3 })

export async function assertSoaks(t, transport) {
  t.after(() => transport.close())
  const { faults, readings } = await soak({ transport, runs: RUNS, atOnce: 3 })
  assert.deepEqual(faults, [])
  assert.equal(readings.at(-1).runs, RUNS)
  assert.deepEqual(growing(readings), [], JSON.stringify(readings))
}
