import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { processTree } from '../system/runaway/harness.js'
import { seeds, withSeed } from '../support/seeded.js'
import { describeOn } from '../support/transports.js'
import { checkAgreement } from './agreement.js'
import { checkOrder } from './order.js'

const PROGRAMS_IN_A_RUN = 50

/** Only this test's own helpers and runners are below it. */
function killChildren() {
  for (const pid of processTree(process.pid).slice(1)) {
    try {
      process.kill(pid, 'SIGKILL')
    } catch {
      // It has ended by itself meanwhile.
    }
  }
}

export function recordSuite(name, { scenarios, hasProcesses = false }) {
  const kill = hasProcesses && process.platform === 'linux' ? killChildren : undefined

  describeOn(name, 'the record', ({ run }) => {
    // One at a time, so that a kill meets only its own run.
    describe('seeded', { concurrency: 1 }, () => {
      test('writes, calls, events and the trace agree with what the tools did', async () => {
        const seen = new Set()
        for (const seed of seeds(scenarios))
          for (const kind of await withSeed(seed, () => checkAgreement(run, seed, kill))) seen.add(kind)
        if (process.env.SEED) return
        const wanted = [
          'ok',
          'error',
          'invalid',
          'denied',
          'aborted',
          'skipped',
          'done',
          'failed',
          'unknown',
          'AbortError',
          'TimeoutError',
        ]
        assert.deepEqual(
          wanted.filter((kind) => !seen.has(kind)),
          [],
          'the scenarios no longer cover these',
        )
      })

      test('races of calls and timers follow the order of events', async () => {
        for (const all = seeds(PROGRAMS_IN_A_RUN); all.length > 0;)
          await checkOrder(run, all.splice(0, PROGRAMS_IN_A_RUN))
      })
    })
  })
}
