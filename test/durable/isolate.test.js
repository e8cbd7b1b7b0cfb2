import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { seeds, withSeed } from '../support/seeded.js'
import { describeOn, openTransport } from '../support/transports.js'
import { checkPauses } from './seeded.js'
import { durableTests } from './suite.js'
import { approveAll, CHAT, durable, resultIn } from './support.js'
import { valueTests } from './values.js'

describeOn('isolate', 'durable runs', (on) => {
  durableTests(on, { recordsChance: true, programs: 3 })
  valueTests(on)

  test('a run that paused on one V8 transport goes on on the other', async (t) => {
    const other = openTransport('process')
    t.after(() => other.transport.close())
    for (const seed of seeds(2))
      await withSeed(seed, () => (seed % 2 ? checkPauses(seed, on, other) : checkPauses(seed, other, on)))
  })

  test('QuickJS cannot replay it, and leaves it for a host that can', async (t) => {
    const other = openTransport('quickjs')
    t.after(() => other.transport.close())
    const { run, resume, config, did } = durable(
      { look: { readOnly: true }, log: {}, pay: { requireApproval: true } },
      {},
      on,
    )
    const paused = await run('await external_log(); return external_pay({ seen: await external_look() })')
    const outcome = await createCodeMode(config, other.transport).resume(
      paused.runId,
      approveAll(paused),
      CHAT,
    )
    assert.deepEqual([outcome.error.name, did.length], ['ReplayError', 2])
    assert.deepEqual([resultIn(await resume(paused)), did.at(-1)], [3, ['pay', { seen: 2 }]])
  })
})
