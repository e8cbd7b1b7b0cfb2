// A mend that spells a done write another way, or makes it with another tool, does not make it again.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { resultIn } from '../durable/support.js'
import { offersOf, ORDERS } from './support.js'

const MENDS = [
  ['charge({ customer: o.email, cents: o.cents })', 'charge({ customer: o.name, cents: o.cents })'],
  [
    'charge({ customer: o.name, paymentId: "a-" + o.id })',
    'charge({ customer: o.name, paymentId: "b-" + o.id })',
  ],
  ['charge({ id: "pay-" + o.id })', 'charge({ id: "pay-" + o.id + "-v2" })'],
  ['post({ url: `/orders/${o.id}/refund` })', 'post({ url: `/v2/orders/${o.id}/refund` })'],
  ['post({ url: `/orders/${o.id}/refund` })', 'post({ url: "/refunds", body: { order: o.id } })'],
  [
    "execute({ sql: `INSERT INTO paid VALUES ('${o.id}')` })",
    'execute({ sql: "INSERT INTO paid VALUES ($1)", params: [o.id] })',
  ],
  ['stripeCharge({ orderId: o.id, cents: o.cents })', 'createPayment({ orderId: o.id, cents: o.cents })'],
  ['refund({ orderId: o.id })', 'refundOrder({ orderId: o.id })'],
  ['sendEmail({ to: o.email, body: "Hi there" })', 'sendTemplateEmail({ to: o.email, template: "hi" })'],
  ['sendEmail({ to: o.email, body: "Hi " + o.name })', 'sendSms({ to: o.phone, body: "Hi " + o.name })'],
  ['pay({ orderId: o.id, cents: o.cents })', 'settleInvoice({ orderId: o.id, cents: o.cents })'],
  ['pay({ orderId: o.id, cents: 500 })', 'wire({ reference: o.id, amount: 500 })'],
  ['pay({ orderId: o.id, cents: o.cents })', 'sendMoney({ orderId: o.id, cents: o.cents })'],
  ['sendEmail({ to: o.email, body: "Hi there" })', 'gmail_send({ to: o.email, body: "Hi there" })'],
  ['sendEmail({ to: o.email, body: "Hi there" })', 'notifyCustomer({ email: o.email, message: "Hi there" })'],
  [
    'createTicket({ orderId: o.id, title: "Look at it" })',
    'jira_create_issue({ orderId: o.id, summary: "Look at it" })',
  ],
  ['refund({ orderId: o.id })', 'request({ method: "POST", url: "/v1/refunds", body: { order: o.id } })'],
  ['refund({ orderId: o.id })', 'request({ method: "POST", url: `/orders/${o.id}/refund` })'],
  [
    'pay({ orderId: o.id, cents: o.cents })',
    'httpPost({ url: "/payments", body: { order: o.id, amount: o.cents } })',
  ],
]

const programOf = (call, { from = 0, failsAt = -1 } = {}) =>
  `for (const [at, o] of (await external_listOrders({})).entries()) {
    if (at === ${failsAt}) null.x
    if (at >= ${from}) await external_${call}
  }`

/** `served` lists whom each write was for. */
function shop(...calls) {
  const served = []
  const isFor = (args, { id, name, phone }) =>
    [id, name, phone].some((each) => JSON.stringify(args).includes(each))
  let declines = false
  function execute(args) {
    if (!declines) return served.push(ORDERS.find((order) => isFor(args, order)).name)
    declines = false
    throw new Error('Declined')
  }
  const writes = Object.fromEntries(calls.map((call) => [call.split('(')[0], { execute }]))
  const { tool } = createCodeMode({ tools: { ...writes, listOrders: { execute: () => ORDERS } } })
  return {
    served,
    declineNext: () => (declines = true),
    run: (code, input) => tool.execute({ code, ...input }),
  }
}

test('the mend stops, and then does the rest', async () => {
  for (const [first, second] of MENDS.flatMap((pair) => [pair, pair.toReversed()])) {
    for (const failsAt of [1, 2]) {
      const { run, served } = shop(first, second)
      const { runId } = await run(programOf(first, { failsAt }))
      const stopped = await run(programOf(second), { retryOf: runId })
      assert.equal(stopped.error?.name, 'RepeatError', `${first}, then ${second}`)
      resultIn(await run(programOf(second), offersOf(stopped)[0]))
      assert.deepEqual(served, ['Ann', 'Bob', 'Cy'], `${first}, then ${second}`)
    }
  }
})

test('a program for the remaining items alone is not stopped', async () => {
  for (const call of MENDS.flat()) {
    const { run, served } = shop(call)
    await run(programOf(call, { failsAt: 2 }))
    resultIn(await run(programOf(call, { from: 2 })))
    assert.deepEqual(served, ['Ann', 'Bob', 'Cy'], call)
  }
})

test("nor is one for a customer's other invoice, whose number ends alike", async () => {
  const call = 'charge({ customer: o.name, invoice: `INV-${o.cents + STEP}/2030` })'
  const { run, served } = shop(call)
  await run(`${programOf(call.replace('STEP', 0))}; null.x`)
  const invoices = '// INV-1251/2030, INV-2501/2030, INV-3751/2030'
  resultIn(await run(`${programOf(call.replace('STEP', 1))} ${invoices}`))
  assert.equal(served.length, 6)
})

test('nor is one for the next step alone', async () => {
  const steps = [
    ['payOrder({ orderId: o.id, cents: o.cents })', 'shipOrder({ orderId: o.id })'],
    ['charge({ orderId: o.id, cents: o.cents })', 'createReceipt({ orderId: o.id, cents: o.cents })'],
    ['charge({ orderId: o.id, cents: o.cents })', 'refundCharge({ orderId: o.id, cents: o.cents })'],
    ['pay({ orderId: o.id, cents: o.cents })', 'recordPayment({ orderId: o.id, cents: o.cents })'],
    ['pay({ orderId: o.id, cents: o.cents })', 'sendReceipt({ orderId: o.id, cents: o.cents })'],
    ['pay({ orderId: o.id, cents: o.cents })', 'updateOrder({ orderId: o.id, paid: o.cents })'],
    ['pay({ orderId: o.id, cents: o.cents })', 'request({ method: "POST", url: `/orders/${o.id}/ship` })'],
    [
      'pay({ orderId: o.id, cents: o.cents })',
      'request({ url: "/refunds", body: { order: o.id, cents: o.cents } })',
    ],
    ['approve({ orderId: o.id, cents: o.cents })', 'pay({ orderId: o.id, cents: o.cents })'],
    ['reserve({ orderId: o.id, qty: 2 })', 'ship({ orderId: o.id, qty: 2 })'],
    ['pay({ orderId: o.id, cents: o.cents })', 'fulfillOrder({ orderId: o.id, cents: o.cents })'],
    ['createInvoice({ orderId: o.id })', 'sendInvoice({ orderId: o.id })'],
  ]
  for (const [first, second] of steps) {
    const { run } = shop(first, second)
    await run(`${programOf(first)}; null.x`)
    assert.equal((await run(programOf(second))).error, undefined, second)
  }
})

test('nor is a step that failed while the next one was made', async () => {
  const steps = [
    ['addUser({ email: o.email, name: o.name })', 'addUserToGroup({ email: o.email, name: "staff" })'],
    ['makeFolder({ path: `/${o.id}` })', 'makeFolder({ path: `/${o.id}/docs` })'],
    [
      'createInvoice({ orderId: o.id, name: "A", cents: 5 })',
      'createShipment({ orderId: o.id, name: "B", cents: 5 })',
    ],
  ]
  for (const [first, second] of steps) {
    const { run, served, declineNext } = shop(first, second)
    declineNext()
    const code = programOf(`${first}.catch(() => {}); await external_${second}`)
    resultIn(await run(code, { retryOf: (await run(code)).runId }))
    assert.equal(served.length, 6, first)
  }
})

test('nor is a step that a mend puts before the old one', async () => {
  const pay = 'pay({ orderId: o.id, cents: o.cents })'
  const screen = 'screen({ orderId: o.id, cents: o.cents })'
  const { run, served } = shop(pay, screen)
  const { runId } = await run(programOf(pay, { failsAt: 2 }))
  resultIn(await run(programOf(`${screen}; await external_${pay}`), { retryOf: runId }))
  assert.deepEqual(served, ['Ann', 'Bob', 'Ann', 'Bob', 'Cy', 'Cy'])
})

test('the other tool alone does the remaining items', async () => {
  for (const [first, second] of MENDS.slice(6).flatMap((pair) => [pair, pair.toReversed()])) {
    const { run, served } = shop(first, second)
    await run(programOf(first, { failsAt: 2 }))
    assert.equal((await run(programOf(second, { from: 2 }))).error, undefined, `${first}, then ${second}`)
    assert.deepEqual(served, ['Ann', 'Bob', 'Cy'])
  }
})

test('each write of a dropped tool covers one of the new tool, and a bulk write covers each of its items', async () => {
  const wire = (amounts) =>
    `for (const [reference, amount] of ${JSON.stringify(amounts)}) await external_wire({ reference, amount })`
  for (const [first, rest] of [
    [
      'await external_pay({ order: 71, cents: 5 }); await external_pay({ order: 71, cents: 5 })',
      [
        [71, 5],
        [71, 5],
        [71, 5],
      ],
    ],
    [
      'await external_pay({ lines: [{ order: 71, cents: 5 }, { order: 72, cents: 6 }] })',
      [
        [71, 5],
        [72, 6],
        [73, 7],
      ],
    ],
  ]) {
    const wired = []
    const { tool } = createCodeMode({
      tools: { pay: { execute: () => 1 }, wire: { execute: ({ reference }) => wired.push(reference) } },
    })
    await tool.execute({ code: `${first}; null.x` })
    const code = wire(rest)
    resultIn(await tool.execute({ code, ...offersOf(await tool.execute({ code }))[0] }))
    assert.deepEqual(wired, [rest[2][0]])
  }
})
