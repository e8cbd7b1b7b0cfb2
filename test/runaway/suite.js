// What every runaway must leave intact. How fast and how frugally is measured by `npm run bench:runaway`.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { corpusCases, moreCases, runRunaway } from './harness.js'

/** A program that only burns time shows all that it does in a moment. */
const timeoutFor = ({ kind }) => (kind === 'time' ? 200 : 1000)

export function runawaySuite(engine) {
  describe(`runaways on ${engine}`, { skip: process.platform !== 'linux' && 'needs /proc' }, () => {
    for (const runaway of [...corpusCases, ...moreCases]) {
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
