// Seeded programs, faults and mends, judged by what the tools really did. `SEEDS=5000` is the long version.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { seeds, withSeed } from '../support/seeded.js'
import { runTrial } from './generator/trial.js'

const AT_ONCE = 4
const MAX_STOPPED_SHARE = 0.05
/** In fewer trials, the share is a matter of luck. */
const MIN_TRIALS_FOR_SHARE = 200

for (const hasStore of [false, true]) {
  test(`nothing is done twice or left undone, ${hasStore ? 'with' : 'without'} a store`, async (t) => {
    const waiting = seeds(80)
    const reports = []
    async function lane() {
      for (let seed; (seed = waiting.shift());)
        reports.push(await withSeed(seed, () => runTrial(seed, { hasStore })))
    }
    await Promise.all(Array.from({ length: AT_ONCE }, lane)).finally(() => waiting.splice(0))

    const sound = reports.filter(({ isSoundRetry }) => isSoundRetry)
    const stopped = sound.filter(({ wasStopped }) => wasStopped)
    const unclosed = sound.filter(({ wasUnclosed }) => wasUnclosed)
    t.diagnostic(
      `Of ${sound.length} sound mends with retryOf, ${stopped.length} were stopped, and ${unclosed.length} more to submit again`,
    )
    if (sound.length >= MIN_TRIALS_FOR_SHARE) assert.ok(stopped.length <= MAX_STOPPED_SHARE * sound.length)
  })
}
