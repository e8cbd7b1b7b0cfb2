// How many realistic programs need only one approval, and that a plan changes nothing of what they write.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { createOffice } from './office.js'
import { decideAll } from './support.js'

const PROGRAMS = readFileSync(new URL('programs.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .slice(1)
const MAX_APPROVALS = 5

async function writesOf(code, approval) {
  const { tools, made } = createOffice()
  const mode = createCodeMode({ tools, store: new MemoryStore(), conversation: () => 'chat', approval })
  let outcome = await mode.tool.execute({ code })
  if (approval) assert.deepEqual(made, [], code)
  const plans = []
  while (outcome.pending && plans.length < MAX_APPROVALS) {
    plans.push(outcome.plan)
    outcome = await decideAll(mode, outcome, true)
  }
  assert.equal(outcome.error, undefined, code)
  assert.doesNotMatch(JSON.stringify([made, outcome.result]), /stand_in/i, code)
  return { tools: made.map(({ tool }) => tool).sort(), plans }
}

test('at least 85% of the programs need one approval, and the others say that more may come', async (t) => {
  const others = []
  let needlessCaveats = 0
  for (const [at, code] of PROGRAMS.entries()) {
    const [plain, planned] = [await writesOf(code), await writesOf(code, 'plan')]
    assert.deepEqual(planned.tools, plain.tools, code)
    const hasCaveat = planned.plans[0].caveats.length > 0
    if (planned.plans.length > 1) others.push({ line: at + 2, hasCaveat })
    else needlessCaveats += hasCaveat
  }
  const once = PROGRAMS.length - others.length
  t.diagnostic(
    `${once} of ${PROGRAMS.length} need one approval, ${needlessCaveats} of them with a caveat. Not: ${JSON.stringify(others)}`,
  )
  assert.ok(once >= 0.85 * PROGRAMS.length)
  assert.ok(others.every(({ hasCaveat }) => hasCaveat))
})
