// What every runaway must leave intact. The bounds on time are wide here; `npm run bench:runaway` has the tight ones.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { corpusCases, MAX_GROWTH_MB, moreCases, runRunaway } from './harness.js'

/** A program that only burns time shows all that it does in a moment. */
const timeoutFor = ({ kind }) => (kind === 'time' ? 200 : 1000)

const LATENESS_MS = 2000
/**
 * A guest touches 2 MB for each millisecond that the machine keeps the watchdog's core from it. That only ever adds,
 * so the least of a few tries is the program's own growth.
 */
const GROWTH_TRIES = 3
/** Its 64 MB of arguments are under way, so the record, the ledger and the tool each have a copy. */
const FURTHER_GROWTH_MB = { 'large-arguments-unawaited': 3 * 64 }
/** In process, one step of each grows the host before anything can stop it. See docs/security.md. */
const TOO_LARGE_IN_PROCESS = [
  'string-double-flatten',
  'json-stringify-huge',
  'doubled-string-spread',
  'typed-array-keys',
  'eval-huge-source',
]

/**
 * Each of the four supported Nodes takes another quarter of the cases, and `RUNAWAY_STRIDE=1` all. They are sorted by
 * kind, so each kind still has its turn.
 */
const stride = Number(process.env.RUNAWAY_STRIDE ?? 4)
assert.ok(Number.isInteger(stride) && stride > 0, 'RUNAWAY_STRIDE must be a positive integer')
const offset = Math.floor(parseInt(process.versions.node) / 2) % stride
const cases = [...corpusCases, ...moreCases].filter((_, index) => index % stride === offset)

/** Resolves to the host's growth in MB. */
async function checkRunaway(engine, runaway) {
  const timeout = timeoutFor(runaway)
  const neighbours = engine === 'process' ? 50 : 0
  const report = await runRunaway(engine, runaway, { timeout, bystanders: true, neighbours })
  const seen = JSON.stringify(report)
  assert.ok(report.alive, seen)
  assert.ok(runaway.maySucceed || !report.outcome.success, seen)
  assert.ok(report.bystanderResults.every(Boolean), seen)
  assert.deepEqual(report.harmedNeighbours, [])
  assert.ok(report.answerMs < timeout + LATENESS_MS, seen)
  assert.ok(report.nextRunSucceeded, seen)
  assert.equal(report.exit, 0, seen)
  return report.growthMb
}

export function runawaySuite(engine) {
  describe(`runaways on ${engine}`, { skip: process.platform !== 'linux' && 'needs /proc' }, () => {
    for (const runaway of cases) {
      test(runaway.name, async () => {
        const growths = [await checkRunaway(engine, runaway)]
        if (engine === 'isolate' && TOO_LARGE_IN_PROCESS.includes(runaway.name)) return
        const boundMb = MAX_GROWTH_MB + (FURTHER_GROWTH_MB[runaway.name] ?? 0)
        while (growths.at(-1) > boundMb && growths.length < GROWTH_TRIES)
          growths.push(await checkRunaway(engine, runaway))
        assert.ok(growths.at(-1) <= boundMb, `It grew by ${growths.join(', ')} MB`)
      })
    }
  })
}
