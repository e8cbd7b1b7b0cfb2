// A program that takes its own writes back when a later step fails.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { atFirst, failing, resultIn } from '../durable/support.js'

/** Every name in `code` is a tool. `ship` declines its first `failures` calls. */
function shop(code, failures = 1) {
  const made = []
  const write = (name) => ({
    execute() {
      if (name === 'ship' && failures-- > 0) throw new Error('Declined')
      made.push(name)
      return { id: `ref_${made.length}x` }
    },
  })
  const names = [...code.matchAll(/external_(\w+)/g)].map(([, name]) => name)
  const { tool } = createCodeMode({ tools: Object.fromEntries(names.map((name) => [name, write(name)])) })
  return { made, run: (input) => tool.execute({ code, ...input }) }
}

const offer = (outcome, words) =>
  JSON.parse(
    new RegExp(`^- ${words}.*: (\\{.*\\})$`, 'm').exec(failing(outcome, 'RepeatError').error.message)[1],
  )
const nameOf = (call) => /\w+/.exec(call)[0]
const saga = (step, rollback) => `const made = await external_${step}
  try { await external_ship({ order: 7 }) } catch (error) { await external_${rollback}; throw error }
  return 1`

const PAIRS = [
  ['reserve({ sku: "a", qty: 2 })', 'release({ sku: "a", qty: 2 })'],
  ['reserveStock({ order: 7 })', 'cancelReservation({ id: made.id })'],
  ['bookRoom({ guest: "ann" })', 'cancelBooking({ guest: "ann", reason: "No car" })'],
  ['createInvoice({ order: 7, key: crypto.randomUUID() })', 'voidInvoice({ invoiceId: made.id })'],
  ['chargeCard({ order: 7, cents: 500 })', 'refund({ order: 7 })'],
  ['stripe_create_charge({ order: 7 })', 'stripe_create_refund({ charge: made.id })'],
  ['debit({ account: "ann", cents: 5 })', 'credit({ account: "ann", cents: 5 })'],
  ['assignSeat({ user: "ann" })', 'unassignSeat({ user: "ann" })'],
  ['createDraft({})', 'deleteDraft({ id: made.id })'],
  ['updateRow({ id: 1 })', 'rollback()'],
  ['takeStock({ sku: "a", qty: 2 })', 'putBack({ sku: "a", qty: 2 })'],
  ['startVm({})', 'tearDown({ id: made.id })'],
  ['sendPayout({ to: "ann", cents: 5 })', 'reversePayout({ id: made.id })'],
  ['deductPoints({ user: "ann", points: 5 })', 'addPoints({ user: "ann", points: 5 })'],
  ['openTicket({ order: 7 })', 'closeTicket({ id: made.id })'],
  ['markShipped({ order: 7 })', 'markOpen({ order: 7 })'],
  ['setStatus({ id: 7, status: "paid" })', 'resetStatus({ id: 7 })'],
  ['writeFile({ path: "/work/7" })', 'deleteFile({ path: "/work/7" })'],
  ['adjustStock({ sku: "a", delta: -2 })', 'adjustStock({ sku: "a", delta: 2 })'],
  ['transfer({ from: "ann", to: "bob", cents: 5 })', 'transfer({ from: "bob", to: "ann", cents: 5 })'],
  ['moveFile({ from: "/in/7", to: "/work/7" })', 'moveFile({ from: "/work/7", to: "/in/7" })'],
  ['request({ method: "POST", url: "/holds" })', 'request({ method: "DELETE", url: `/holds/${made.id}` })'],
  ['request({ method: "PUT", url: "/locks/7" })', 'request({ method: "DELETE", url: "/locks/7" })'],
]

for (const [step, rollback] of PAIRS) {
  test(`${nameOf(step)} that ${nameOf(rollback)} took back is made again, and taken back again`, async () => {
    const { run, made } = shop(saga(step, rollback), 2)
    let outcome = await run()
    for (let retry = 0; retry < 2; retry++) {
      const stopped = await run({ retryOf: outcome.runId })
      assert.match(stopped.error.message, new RegExp(`^After it: ${nameOf(rollback)}`, 'm'))
      outcome = await run(offer(stopped, 'If it was taken back'))
    }
    resultIn(outcome)
    const [done, undone] = [nameOf(step), nameOf(rollback)]
    assert.deepEqual(made, [done, undone, done, undone, done, 'ship'])
  })
}

test('a write that was made again and stands is skipped by the next retry', async () => {
  const { run, made } = shop(saga(...PAIRS[0]).replace('return 1', 'null.x'))
  const { runId } = await run(offer(await run({ retryOf: (await run()).runId }), 'If it was taken back'))
  failing(await run({ retryOf: runId }), 'TypeError')
  assert.deepEqual(made, ['reserve', 'release', 'reserve', 'ship'])
})

test('one input goes on from a rollback of many steps, and leaves the items that are done', async () => {
  for (const count of [3, 60]) {
    const code = `await external_reserve({ order: 0 })
      const orders = Array.from({ length: ${count} }, (_, at) => at + 1)
      for (const order of orders) await external_charge({ order, hold: (await external_reserve({ order })).id })
      try { await external_ship({}) } catch (error) {
        for (const order of orders) { await external_refund({ order }); await external_release({ order }) }
        throw error
      }
      return 1`
    const { run, made } = shop(code)
    const stopped = await run({ retryOf: (await run()).runId })
    made.length = 0
    resultIn(await run(offer(stopped, 'If it was taken back')))
    assert.deepEqual(made, [...Array(count).fill(['reserve', 'charge']).flat(), 'ship'])
  }
})

test('a write that has served its purpose can be skipped', async () => {
  const code = 'await external_lock({ id: 1 }); await external_unlock({ id: 1 }); return external_ship({})'
  const { run, made } = shop(code)
  resultIn(await run(offer(await run({ retryOf: (await run()).runId }), 'If it still stands')))
  assert.deepEqual(made, ['lock', 'unlock', 'ship'])
})

test('a step that undoes is not made again because a retry went on past it', async () => {
  const code = `await external_assign({ ticket: 7, cents: 1 }); await external_unassign({ ticket: 7 })
    await external_ship({}); await external_assign({ ticket: 7, cents: 2 }); null.x`
  const { run, made } = shop(code)
  let { runId } = await run()
  for (let retry = 0; retry < 2; retry++)
    ({ runId } = failing(await run(offer(await run({ retryOf: runId }), 'If it still stands')), 'TypeError'))
  assert.deepEqual(made, ['assign', 'unassign', 'ship', 'assign'])
})

test('a credit in place of a payment that failed is no rollback', async () => {
  const paid = []
  const pay = {
    execute: atFirst(
      () => Promise.reject(new Error('Declined')),
      () => paid.push('pay'),
    ),
  }
  const { tool } = createCodeMode({ tools: { pay, credit: { execute: () => paid.push('credit') } } })
  const code =
    'await external_pay({ order: 7, cents: 5 }).catch(() => external_credit({ order: 7, cents: 5 })); null.x'
  const { runId } = await tool.execute({ code })
  failing(await tool.execute({ code, retryOf: runId }), 'RepeatError')
  assert.deepEqual(paid, ['credit'])
})

test('a report in a `catch` is no rollback', async () => {
  const { run, made } = shop(saga('takeStock({ sku: "a" })', 'notifyBuyer({ sku: "a" })'))
  resultIn(await run({ retryOf: (await run()).runId }))
  assert.deepEqual(made, ['takeStock', 'notifyBuyer', 'ship'])
})

test('what a `catch` did in place of a write is not taken for a rollback alone', async () => {
  const { run, made } = shop(saga('pack({ order: 7 })', 'handToCourier({ order: 7 })'))
  const stopped = await run({ retryOf: (await run()).runId })
  const next = failing(await run(offer(stopped, 'If it still stands')), 'RepeatError')
  assert.match(next.error.message, /^In its place: handToCourier/m)
  assert.deepEqual(made, ['pack', 'handToCourier'])
})

test('steps that only sound like a rollback are skipped without a stop', async () => {
  for (const steps of [
    ['debit({ from: "ann", order: 7 })', 'credit({ to: "bob", order: 7 })'],
    ['addLabel({ issue: 7, label: "done" })', 'removeLabel({ issue: 7, label: "open" })'],
    ['addNote({ order: 7, text: "Sorry" })', 'cancel({ order: 7 })'],
    ['createReturn({ order: 7 })', 'refund({ order: 7 })'],
    ['createRefund({ order: 7 })', 'cancelOrder({ order: 7 })'],
    ['createTag({ name: "v1" })', 'createRelease({ name: "v1" })'],
    ['deleteRow({ id: 7 })', 'createRow({ id: 7 })'],
    ['reserve({ sku: "a" })', 'release({ sku: "b" })'],
  ]) {
    const { run, made } = shop(
      `${steps.map((step) => `await external_${step};`).join('')} return external_ship({})`,
    )
    resultIn(await run({ retryOf: (await run()).runId }))
    assert.deepEqual(made, [...steps.map(nameOf), 'ship'])
  }
})
