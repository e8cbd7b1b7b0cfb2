// What every runaway must leave intact. How fast and how frugally is measured by `npm run bench:runaway`.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { corpusCases, moreCases, runRunaway } from './harness.js'

/** A program that only burns time shows all that it does in a moment. */
const timeoutFor = ({ kind }) => (kind === 'time' ? 200 : 1000)

/** `RUNAWAY_STRIDE=4` runs every fourth case. They are sorted by kind, so each kind still has its turn. */
const stride = Number(process.env.RUNAWAY_STRIDE ?? 1)
assert.ok(Number.isInteger(stride) && stride > 0, 'RUNAWAY_STRIDE must be a positive integer')
const cases = [...corpusCases, ...moreCases].filter((_, index) => index % stride === 0)

export function runawaySuite(engine) {
  describe(`runaways on ${engine}`, { skip: process.platform !== 'linux' && 'needs /proc' }, () => {
    for (const runaway of cases) {
      test(runaway.name, async () => {
        const report = await runRunaway(engine, runaway, { timeout: timeoutFor(runaway), bystanders: true })
        const seen = JSON.stringify(report)
        assert.ok(report.alive, seen)
        assert.ok(runaway.maySucceed || !report.outcome.success, seen)
        assert.ok(report.bystanderResults.every(Boolean), seen)
        assert.ok(report.nextRunSucceeded, seen)
        assert.equal(report.exit, 0, seen)
      })
    }
  })
}
