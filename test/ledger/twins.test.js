// A mend that goes by another id of the same thing does not make a done write again.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

const ORDERS = ['Ann', 'Bob', 'Cy', 'Dee'].map((name, at) => ({
  id: at + 1,
  number: 5001 + 7 * at,
  reference: `ref-${'wxyz'[at]}`,
  stripeId: `pi_${name}X${at}9`,
  parentId: at,
  quantity: 4 - at,
  buyerId: `u-${at}b`,
  sellerId: `u-${at}s`,
  email: `${name}@example.com`,
}))
const IDS = [1, 2, 3, 4]

/** `served` lists each value that a write got for `order`, `orders` or `orderNumber`. */
function shop({ config, ...reads } = {}) {
  const served = []
  const write = { execute: (args) => served.push(...[args.order ?? args.orders ?? args.orderNumber].flat()) }
  const mode = createCodeMode({
    tools: {
      pay: write,
      payMany: write,
      ship: write,
      listOrders: { execute: () => ({ data: ORDERS }) },
      getOrder: { execute: ({ id }) => ORDERS[id - 1] },
      ...reads,
    },
    ...config,
  })
  return {
    mode,
    served,
    paidOrders: () =>
      served
        .map((value) => ORDERS.find((o) => [o.id, o.number, o.reference, o.stripeId].includes(value)).id)
        .toSorted(),
    run: (code, input) => mode.tool.execute({ code, ...input }),
  }
}

const ALL = '(await external_listOrders({})).data'
const each = (call, orders = ALL) => `for (const o of ${orders}) await external_${call};`
const failingAfter = (count, call) => `${each(call, `${ALL}.slice(0, ${count})`)} null.x`

const CALLS = [
  'pay({ order: o.id, cents: 500 })',
  'pay({ order: o.number, cents: 500 })',
  'pay({ order: o.reference, cents: 500 })',
  'pay({ order: o.stripeId, cents: 500 })',
  'pay({ orderNumber: o.number })',
]

test('the mend stops, and then does the rest, in any order', async () => {
  for (const first of CALLS) {
    for (const second of CALLS.filter((call) => call !== first)) {
      for (const [done, orders] of [
        [1, ALL],
        [2, ALL],
        [3, `${ALL}.reverse().filter((o) => o.id !== 4).concat(${ALL}[3])`],
      ]) {
        const { run, paidOrders } = shop()
        await run(failingAfter(done, first))
        const code = each(second, orders)
        const stopped = await run(code)
        assert.equal(stopped.error?.name, 'RepeatError', `${first}, then ${second}`)
        resultIn(await run(code, offersOf(stopped)[0]))
        assert.deepEqual(paidOrders(), IDS, `${first}, then ${second}`)
      }
    }
  }
})

test('so it does where a second read gives the other id', async () => {
  const { run, paidOrders } = shop()
  await run('await external_pay({ order: 1 }); await external_pay({ order: 2 }); null.x')
  const code = `for (const id of [${IDS}]) await external_pay({ order: (await external_getOrder({ id })).number })`
  resultIn(await run(code, offersOf(failing(await run(code), 'RepeatError'))[0]))
  assert.deepEqual(paidOrders(), IDS)
})

test('and where the mend fails too, so that the earlier writes go by both', async () => {
  const { run, paidOrders } = shop()
  await run(failingAfter(2, CALLS[0]))
  const half = failingAfter(3, CALLS[1])
  const { runId } = failing(await run(half, offersOf(await run(half))[0]), 'TypeError')
  const stopped = failing(await run(each(CALLS[1]), { retryOf: runId }), 'RepeatError')
  resultIn(await run(each(CALLS[1]), offersOf(stopped)[0]))
  assert.deepEqual(paidOrders(), IDS)
})

test('and where it has paused since it read them', async () => {
  const { mode, run, paidOrders } = shop({
    getConsent: { requireApproval: true, execute: () => true },
    config: { store: new MemoryStore() },
  })
  await run(failingAfter(2, CALLS[0]))
  const { runId, pending } = await run(
    `const all = ${ALL}; await external_getConsent({}); ${each(CALLS[1], 'all')}`,
  )
  failing(await mode.resume(runId, { [pending[0].callId]: true }), 'RepeatError')
  assert.deepEqual(paidOrders(), [1, 2])
})

test('a bulk write by the other ids is told which are done, and drops none on `skip`', async () => {
  const bulk = (member, count) =>
    `await external_payMany({ orders: ${ALL}.slice(0, ${count}).map((o) => o.${member}) });`
  for (const first of [failingAfter(2, 'pay({ order: o.id })'), `${bulk('id', 2)} null.x`]) {
    const { run, paidOrders } = shop()
    const { runId } = await run(first)
    const stopped = failing(
      await run(bulk('number', 4), { retryOf: runId, skip: ['payMany'] }),
      'RepeatError',
    )
    assert.match(stopped.error.message, /some of its items/)
    assert.deepEqual(paidOrders(), [1, 2])
  }
})

test('the remaining items, and the next step, are not stopped', async () => {
  for (const [first, rest, count] of [
    [CALLS[0], each(CALLS[0], `${ALL}.slice(2)`), 4],
    [CALLS[0], each(CALLS[1], `${ALL}.slice(2)`), 4],
    [CALLS[1], each(CALLS[1], `${ALL}.slice(2)`), 4],
    [CALLS[0], each('ship({ order: o.number })'), 6],
  ]) {
    const { run, served } = shop()
    await run(failingAfter(2, first))
    resultIn(await run(rest))
    assert.equal(served.length, count, rest)
  }
})

test('nor is the second of two parties of one order', async () => {
  const { run, served } = shop()
  await run(`for (const o of ${ALL}) { await external_pay({ order: o.buyerId })
    if (o.id === 2) null.x
    await external_pay({ order: o.sellerId }) }`)
  resultIn(await run(`await external_pay({ order: ${ALL}[1].sellerId })`))
  assert.deepEqual(served, ['u-0b', 'u-0s', 'u-1b', 'u-1s'])
})

test('nor is the next of several things that one object lists', async () => {
  const { run, served } = shop({ getTeam: { execute: () => ({ lead: 'ann', deputy: 'bob' }) } })
  await run('await external_pay({ order: (await external_getTeam({})).lead }); null.x')
  resultIn(await run('await external_pay({ order: (await external_getTeam({})).deputy })'))
  assert.deepEqual(served, ['ann', 'bob'])
})

test('nor is a retry whose list has lost the done items, and has their ids by chance or as references', async () => {
  for (const [id, others] of [
    ['id', ['customerId', 'invoiceId', 'parentId', 'previousOrderId', 'lineNumber', 'position', 'quantity']],
    ['orderId', ['id', 'userId', 'itemNumber']],
    ['number', ['userId', 'milestone']],
  ]) {
    for (const other of others) {
      for (const spell of [Number, (number) => `ord_${number}`]) {
        const listOpen = { execute: () => [{ [other]: spell(2), [id]: spell(300) }] }
        const { run, served } = shop({ listOpen })
        const { runId } = await run(`${each('pay({ order: o })', JSON.stringify([1, 2].map(spell)))} null.x`)
        resultIn(
          await run(each(`pay({ order: o.${id} })`, 'await external_listOpen({})'), { retryOf: runId }),
        )
        assert.deepEqual(served, [1, 2, 300].map(spell), other)
      }
    }
  }
})
