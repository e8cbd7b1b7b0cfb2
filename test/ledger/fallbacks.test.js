// Another tool does not pay again in place of the first, although it wants other accounts, tokens or references.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf, ORDERS } from './support.js'

/** What the card gets, and what the bank. */
const DETAILS = [
  ['token: "tok_visa"', 'token: "ba_1"'],
  ['account: "main"', 'account: "spare"'],
  ['reference: "card-17"', 'reference: "bank-17"'],
  ['paymentId: "card-17"', 'paymentId: "bank-17"'],
  ['due: "2030-01-30"', 'due: "2030-01-31"'],
  ['card: "c1"', 'iban: "DE1"'],
]
const ITEMS = ['order: 17,', 'customer: "ann",', '']
const HANDLERS = [
  'try { await CARD } catch { await BANK }',
  'const byBank = () => BANK; await CARD.catch(byBank)',
  'const paid = await CARD.catch(() => null); if (!paid) await BANK',
  'let paid = false; try { await CARD; paid = true } catch {} if (!paid) await BANK',
  'let problem; try { await CARD } catch (error) { problem = error } if (problem) await BANK',
  'for (const way of [() => CARD, () => BANK]) try { await way(); break } catch {}',
]

function* programs(shapes, items = ITEMS, details = DETAILS) {
  for (const shape of shapes)
    for (const item of items)
      for (const [card, bank] of details)
        yield shape
          .replace('CARD', `external_payByCard({ ${item} cents: 500, ${card} })`)
          .replace('BANK', `external_payByBank({ ${item} cents: 500, ${bank} })`)
}

/** `trouble` gets how many calls the card has had, and gives the message of its error, if any. */
function providers(trouble) {
  const paid = []
  let calls = 0
  const payByCard = {
    execute() {
      const message = trouble(++calls)
      if (message !== 'Declined') paid.push('card')
      if (message) throw new Error(message)
      return { receipt: 1 }
    },
  }
  const payByBank = { execute: () => ({ receipt: paid.push('bank') }) }
  const { tool } = createCodeMode({ tools: { payByCard, payByBank, getRate: { execute: () => 1 } } })
  return { paid, run: (code, input) => tool.execute({ code, ...input }) }
}

test('no fallback takes the place of an unknown write', async () => {
  for (const code of programs(HANDLERS)) {
    const { run, paid } = providers(() => 'Request timed out')
    const stopped = await run(code)
    assert.equal(stopped.error?.name, 'RepeatError', code)
    await run(code, offersOf(stopped)[0])
    assert.deepEqual(paid, ['card'], code)
  }
})

test('no fallback takes the place of a write whose reply is misread', async () => {
  const between = ['', 'const rate = await external_getRate({});']
  for (const code of programs(
    between.map((read) => `const paid = await CARD; ${read} if (!paid.success) await BANK`),
  )) {
    const { run, paid } = providers(() => {})
    failing(await run(code), 'RepeatError')
    assert.deepEqual(paid, ['card'], code)
  }
})

test('a declined write is not made in a retry once its fallback is done', async () => {
  for (const code of programs(HANDLERS)) {
    const { run, paid } = providers((call) => call === 1 && 'Declined')
    const { runId } = await run(`${code}; null.x`)
    const stopped = await run(code, { retryOf: runId })
    assert.equal(stopped.error?.name, 'RepeatError', code)
    resultIn(await run(code, offersOf(stopped)[0]))
    assert.deepEqual(paid, ['bank'], code)
  }
})

test('a mend does not pay the same order another way', async () => {
  for (const both of programs(['await CARD; null.x|await BANK'], ['order: 17,'])) {
    const [code, mended] = both.split('|')
    const { run, paid } = providers(() => {})
    failing(await run(mended, { retryOf: (await run(code)).runId }), 'RepeatError')
    assert.deepEqual(paid, ['card'], both)
  }
})

test("a batch that leaves its unknown write alone still falls back for the others' sake", async () => {
  for (const [card, bank] of DETAILS) {
    const { run, paid } = providers((call) => (call === 1 ? 'Request timed out' : 'Declined'))
    const code = `for (const order of [1, 2, 3])
      try { await external_payByCard({ order: 'o' + order, customer: 'ann', cents: 500, ${card} }) } catch (error) {
        if (error.message === 'Declined') await external_payByBank({ order: 'o' + order, customer: 'ann', cents: 500, ${bank} })
      }`
    resultIn(await run(code))
    assert.deepEqual(paid, ['card', 'bank', 'bank'], code)
  }
})

test('a batch that pays each order its own way goes on after an unknown write', async () => {
  const { run, paid } = providers((call) => call === 1 && 'Request timed out')
  const code = `for (const order of [1, 2, 3, 4])
    await (order % 2 ? external_payByCard : external_payByBank)({ order, customer: 'ann', cents: 500 }).catch(() => {})`
  resultIn(await run(code))
  assert.deepEqual(paid, ['card', 'bank', 'card', 'bank'])
})

const LOOPS = ['for (const o of orders) { BODY }', 'await Promise.all(orders.map(async (o) => { BODY }))']

/** Runs `body` for each order, and again as a retry. The first write for Bob fails with `message`. */
async function runBatch(loop, body, message) {
  const code = `const orders = await external_listOrders({}); ${loop.replace('BODY', body)}`
  const forBob = []
  let hasFailed = false
  function execute(args) {
    if (!/ord_2234|Bob|0111/.test(JSON.stringify(args))) return { id: 1 }
    if (hasFailed || message !== 'Declined') forBob.push(args)
    if (hasFailed) return { id: 2 }
    hasFailed = true
    throw new Error(message)
  }
  const writes = [...code.matchAll(/external_(\w+)/g)].map(([, name]) => [name, { execute }])
  const reads = {
    listOrders: { execute: () => ORDERS },
    getContact: { execute: ({ name }) => name !== 'Cy' },
  }
  const { tool } = createCodeMode({ tools: { ...Object.fromEntries(writes), ...reads } })
  const outcome = await tool.execute({ code })
  await tool.execute({ code, retryOf: outcome.runId })
  return { outcome, forBob }
}

test('two tools that spell one job in different ways do it once', async () => {
  const ways = [
    [
      'stripeCharge({ customer: o.name, amount: o.cents })',
      'paypalCapture({ invoice: "INV-" + o.id, total: o.cents / 100 })',
    ],
    [
      'twilioSms({ phone: o.phone, message: "It is here" })',
      'mailgunSend({ email: o.email, text: "It is here" })',
    ],
    ['dhlShip({ orderId: o.id })', 'upsShip({ orderId: o.id })'],
    [
      'refundToCard({ chargeId: o.id, amount: o.cents })',
      'issueStoreCredit({ customerId: o.email, amount: o.cents })',
    ],
    ['createJiraIssue({ summary: "Call " + o.name })', 'createGithubIssue({ title: "Call " + o.name })'],
    [
      'charge({ orderId: o.id, card: "visa", cents: o.cents })',
      'charge({ orderId: o.id, card: "amex", cents: o.cents })',
    ],
    ['notify({ to: o.phone, text: "Hi " + o.name })', 'notify({ to: o.email, text: "Hi " + o.name })'],
  ]
  for (const [first, second] of ways)
    for (const handler of HANDLERS)
      for (const loop of LOOPS)
        for (const message of ['Request timed out', 'Declined']) {
          const body = handler.replace('CARD', `external_${first}`).replace('BANK', `external_${second}`)
          assert.equal((await runBatch(loop, body, message)).forBob.length, 1, `${message}: ${loop} ${body}`)
        }
})

test('what a program does about an unknown write is not taken for a fallback', async () => {
  const pay = 'external_createCharge({ orderId: o.id, cents: o.cents })'
  const handled = [
    'logError({ orderId: o.id })',
    'updateOrder({ orderId: o.id, status: "failed" })',
    'createTask({ title: "Call " + o.name })',
    'holdShipment({ orderId: o.id })',
    'releaseStock({ for: o.name })',
  ].map((call) => `await ${pay}.catch(() => external_${call})`)
  const unrelated = `await ${pay}.catch(() => {}); if (!(await external_getContact(o))) await external_createContact({ name: o.name })`
  for (const body of [...handled, unrelated])
    for (const loop of LOOPS)
      assert.equal((await runBatch(loop, body, 'Request timed out')).outcome.error, undefined, body)
})
