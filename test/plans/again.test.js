// After each approval the program starts again. What has really happened by then must not change or happen twice.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DAY_MS, nap, openHost, skipTime } from '../jobs/support.js'
import { decideAll } from './support.js'

/** An order leaves the list once it is paid. Its mail needs a read of the payment, and so another plan. */
function openShop(t) {
  const unpaid = new Set([1, 2])
  const tools = {
    listUnpaid: { execute: () => [...unpaid] },
    pay: { execute: ({ order }) => (unpaid.delete(order), { id: `p${order}` }) },
    getReceipt: { execute: ({ id }) => ({ text: `Receipt ${id}` }) },
  }
  return { ...openHost(t, { approval: 'plan', tools }), unpaid }
}

const payAll = (query) => `const orders = await external_listUnpaid(${query})
  for (const order of orders) {
    const { id } = await external_pay({ order })
    await external_send({ order, text: (await external_getReceipt({ id })).text })
  }
  return orders`

async function approveToEnd(mode, outcome) {
  while (outcome.pending) outcome = await decideAll(mode, outcome, true)
  return outcome
}

for (const query of ['', '{ before: new Date().toISOString() }']) {
  test(`a list that shrinks as it is worked off loses no write between plans: listUnpaid(${query})`, async (t) => {
    const { mode, run, sent } = openShop(t)
    const { result } = await approveToEnd(mode, await run(payAll(query)))
    assert.deepEqual(result, [1, 2])
    assert.deepEqual(sent, [
      { order: 1, text: 'Receipt p1' },
      { order: 2, text: 'Receipt p2' },
    ])
  })
}

test("the reads of a retry's plan are live, though it skips a write", async (t) => {
  const { mode, run, sent, unpaid } = openShop(t)
  const start = 'const orders = await external_listUnpaid(); await external_pay({ order: 9 });'
  const { runId } = await approveToEnd(mode, await run(`${start} throw new Error('bug')`))
  const code = `${start} for (const order of orders) await external_send({ order })`
  const paused = await mode.tool.execute({ code, retryOf: runId })
  unpaid.delete(2)
  await approveToEnd(mode, paused)
  assert.deepEqual(sent, [{ order: 1 }])
})

for (const wait of [
  nap(3 * DAY_MS),
  `await waitFor('paid', { timeoutMs: ${3 * DAY_MS} }).catch(() => {});`,
]) {
  test(`a wait that was over before the plan is not waited again: ${wait}`, async (t) => {
    const skip = skipTime(t)
    const { mode, run, sent, reaches, outcomeOf } = openHost(t, { approval: 'plan' })
    const { runId } = await run(
      `${wait} await external_send({ n: 1 }); ${nap(DAY_MS)} await external_send({ n: 2 })`,
    )
    await reaches(runId, 'waiting')
    skip(3 * DAY_MS)
    const { error } = await decideAll(mode, await outcomeOf(runId), true)
    assert.deepEqual([error.name, sent], ['Running', [{ n: 1 }]])
  })
}

test('a job that waits for the approval of its plan can be cancelled', async (t) => {
  const { mode, run, sent } = openHost(t, { approval: 'plan' })
  const paused = await run('await external_send({ n: 1 })')
  const { error, pending } = await mode.runs.cancel(paused.runId)
  assert.deepEqual([error.name, pending], ['AbortError', undefined])
  assert.equal((await decideAll(mode, paused, true)).error.name, 'AbortError')
  assert.deepEqual(sent, [])
})

test('the audit counts the writes of every plan, and has decisions on writes that never came', async (t) => {
  const { mode, run } = openShop(t)
  const { runId } = await approveToEnd(mode, await run(payAll('')))
  const [listed] = await mode.runs.list()
  assert.deepEqual([listed.writes, (await mode.runs.get(runId)).writes], [4, 4])

  const paused = await run('await external_pay({ order: 8 }); await external_pay({ order: 9 })')
  await decideAll(mode, paused, { approved: false, by: 'ann' })
  const { decisions } = await mode.runs.get(paused.runId)
  assert.deepEqual(
    decisions.map(({ callId, approved, by }) => [callId, approved, by]),
    paused.pending.map(({ callId }) => [callId, false, 'ann']),
  )
})
