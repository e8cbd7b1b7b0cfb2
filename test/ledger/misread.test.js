// A model that guesses the shape of a reply takes a write that was made for one that failed.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

function till(reply) {
  const made = []
  const toolOf = (name) => ({ execute: ({ order }) => (made.push(`${name} ${order}`), reply) })
  const names = ['chargeCard', 'chargeBank', 'chargeFee']
  const { tool } = createCodeMode({ tools: Object.fromEntries(names.map((name) => [name, toolOf(name)])) })
  return { made, run: (code, input) => tool.execute({ code, ...input }) }
}

const CARD = 'external_chargeCard({ order, cents: 500 })'
const forEachOrder = (body) => `for (const order of [1, 2]) { ${body} }`
const tried = (body) => `for (let n = 0; n < 3; n++) { ${body} }`
const RECEIPT = { receipt: 'r-1' }

const GUESSES = [
  [RECEIPT, tried(`const paid = await ${CARD}; if (paid?.data?.id) break`)],
  [RECEIPT, tried(`const paid = await ${CARD}; if (paid.rowCount > 0) break`)],
  [RECEIPT, tried(`const { success: isPaid } = await ${CARD}; if (!isPaid) continue; break`)],
  [
    RECEIPT,
    tried(`try { const paid = await ${CARD}; if (!paid.chargeId) throw new Error(); break } catch {}`),
  ],
  [
    RECEIPT,
    `const isOk = (reply) => reply?.success === true; ${tried(`const paid = await ${CARD}; if (isOk(paid)) break`)}`,
  ],
  [
    RECEIPT,
    `async function call(act) { ${tried('const reply = await act(); if (reply.success) return')} } await call(() => ${CARD})`,
  ],
  [
    RECEIPT,
    `for (const card of ['a', 'b']) { const paid = await external_chargeCard({ order, card }); if (paid.success) break }`,
  ],
  [RECEIPT, `let id; ${tried(`const paid = await ${CARD}; id = paid?.job?.id; if (id) break`)}`],
  [RECEIPT, tried(`const paid = await ${CARD}\n const isPaid = paid.success\n if (isPaid) break`)],
  [
    RECEIPT,
    `for (const card of ['a', 'b']) { const reply = await external_chargeCard({ order, card }); if (reply.paid) break }`,
  ],
  [{ status: 'ok' }, tried(`const paid = await ${CARD}; if (paid.ok) break`)],
  [{ status: 'succeeded' }, tried(`const paid = await ${CARD}; if (paid.status === 'success') break`)],
  [undefined, tried(`try { const { id } = await ${CARD}; break } catch {}`)],
  [undefined, tried(`const paid = await ${CARD}.catch(() => null); if (paid) break`)],
  [undefined, `(await ${CARD}) ?? await ${CARD}`],
  [RECEIPT, tried(`try { const paid: any = await ${CARD}; console.log(paid.data.id); break } catch {}`)],
  [RECEIPT, tried(`try { console.log((await ${CARD}).data.id); break } catch {}`)],
  [RECEIPT, tried(`const paid = await ${CARD}\n if (paid.success) break`)],
  [RECEIPT, tried(`const paid = await ${CARD}; if (paid?.status === 'ok') { break }`)],
  [RECEIPT, tried(`const paid = await ${CARD}; if (paid.status !== 200) continue; break`)],
  [RECEIPT, `const pay = () => ${CARD}; ${tried('if (!(await pay()).ok) continue; break')}`],
  [
    RECEIPT,
    `async function pay() { return await ${CARD} } ${tried('const paid = await pay(); if (paid.ok) break')}`,
  ],
  [
    RECEIPT,
    `let paid = await ${CARD}; if (!paid.ok) paid = await external_chargeCard({ order, cents: 500, force: true })`,
  ],
  [
    RECEIPT,
    `const paid = await ${CARD}; if (!paid.success) await external_chargeBank({ order, cents: 500 })`,
  ],
]

test('neither a second try nor a fallback is made for a reply that lacks what the program looks for', async () => {
  for (const [reply, body] of GUESSES) {
    const { made, run } = till(reply)
    const code = forEachOrder(body)
    const stopped = await run(code)
    assert.deepEqual(made, ['chargeCard 1'], body)
    assert.ok(stopped.error.message.includes(`Its reply: ${JSON.stringify(reply)}`), stopped.error.message)
    failing(await run(code, { retryOf: stopped.runId }), 'RepeatError')
    resultIn(await run(code, offersOf(stopped)[0]))
    assert.deepEqual(made, ['chargeCard 1', 'chargeCard 2'], body)
  }
})

test('nor is a second pass over the replies that seem to have failed', async () => {
  const pay = (order) => `external_chargeCard({ order: ${order}, cents: 500 })`
  const again = `for (const left of failed) await ${pay('left')}`
  for (const passes of [
    `const replies = await Promise.all(orders.map((order) => ${pay('order')}))
    const failed = orders.filter((_, at) => !replies[at].success); ${again}`,
    `const replies = []; for (const order of orders) replies.push({ order, reply: await ${pay('order')} })
    const failed = replies.filter(({ reply }) => !reply?.ok).map(({ order }) => order); ${again}`,
    `const replies = []; for (const order of orders) { const reply = await ${pay('order')}; replies.push({ order, ok: reply.ok }) }
    const failed = replies.filter((each) => !each.ok).map(({ order }) => order); ${again}`,
  ]) {
    const { made, run } = till(RECEIPT)
    assert.equal((await run(`const orders = [1, 2]; ${passes}`)).error?.name, 'RepeatError', passes)
    assert.deepEqual(made, ['chargeCard 1', 'chargeCard 2'], passes)
  }
})

test('the mended program goes on', async () => {
  const { made, run } = till(RECEIPT)
  const codeOf = (member) => forEachOrder(tried(`const paid = await ${CARD}; if (paid.${member}) break`))
  resultIn(await run(codeOf('receipt'), offersOf(await run(codeOf('ok')))[0]))
  assert.deepEqual(made, ['chargeCard 1', 'chargeCard 2'])
})

test('equal writes are made where the program can do with the reply', async () => {
  const uses = [
    [RECEIPT, 'if (paid.limitReached) break'],
    [RECEIPT, 'if (!paid.url) continue'],
    [[{ id: 1 }], 'console.log(paid?.[0].id)'],
    [{ status: 'pending', note: 'Request sent' }, 'if (paid.status === "done") break'],
    [RECEIPT, 'if (paid.done) break'],
    [null, 'if (!paid?.id) continue'],
    [{ data: { id: 1 } }, 'console.log(paid.data.id)'],
    [{ success: true }, 'if (!paid.success) throw new Error()'],
    [RECEIPT, 'if (paid.error) throw new Error(paid.error.message)'],
    [RECEIPT, 'if (paid.ok === false) return'],
    [RECEIPT, 'if (paid.status === "declined") return'],
    [RECEIPT, 'if (!paid.hasMore) console.log(paid.id)'],
    [RECEIPT, 'console.log(paid.data?.id)'],
    [undefined, 'console.log(paid ?? "done")'],
    [undefined, 'if (paid) console.log(paid.id)'],
    [undefined, 'console.log(paid?.id)'],
  ]
  for (const [reply, use] of uses) {
    const { made, run } = till(reply)
    await run(`for (const order of [1, 1]) { const paid = await ${CARD}; ${use} }`)
    assert.deepEqual(made, ['chargeCard 1', 'chargeCard 1'], use)
  }
})

test("a misread reply does not stop the item's next step", async () => {
  const { made, run } = till(RECEIPT)
  const fee = 'await external_chargeFee({ order, cents: 500 })'
  resultIn(await run(forEachOrder(`const paid = await ${CARD}; if (!paid.ok) console.log(order); ${fee}`)))
  assert.equal(made.length, 4)
})

test('a batch that would end at a member which its replies lack goes on', async () => {
  for (const end of ['paid.isFull', 'paid.status === 429']) {
    const { made, run } = till(RECEIPT)
    const body = `const paid = await external_chargeCard({ order: i }); if (${end}) break`
    resultIn(await run(`for (let i = 1; i < 4; i++) { try { ${body} } catch {} }`))
    assert.equal(made.length, 3)
  }
})
