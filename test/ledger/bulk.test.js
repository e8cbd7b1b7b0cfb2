// A retry that groups its items another way: one by one, all in one write, or in other chunks.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

/** The calls for one `id`, and for a list of `ids`. */
const WAYS = [
  ['pay({ order: id })', 'payMany({ orders: ids })'],
  [
    'pay({ orderId: id, cents: 5 })',
    'bulkPay({ payments: ids.map((orderId) => ({ orderId, cents: 5, accountId: "main" })) })',
  ],
  ['payOrder({ id })', 'payBatch({ ids })'],
  ['createInvoice({ order: id })', 'createInvoices({ invoices: ids.map((order) => ({ order })) })'],
  [
    'sendEmail({ from: "shop", to: `${id}@example.com`, body: "Hi there" })',
    'sendBulkEmail({ from: "shop", recipients: ids.map((id) => `${id}@example.com`), body: "Hi there" })',
  ],
  ['insert({ table: "paid", row: { id } })', 'insert({ table: "paid", rows: ids.map((id) => ({ id })) })'],
  ['mail({ to: `${id}@example.com` })', 'mail({ to: ids.map((id) => `${id}@example.com`).join(", ") })'],
  ['send({ campaignId: 5, userId: id })', 'sendMany({ campaignId: 5, userIds: ids })'],
  [
    'createContact({ email: `${id}@example.com` })',
    'importContacts({ emails: ids.map((id) => `${id}@example.com`) })',
  ],
  ['sendSms({ to: `+1555010${id}` })', 'sendSmsBatch({ numbers: ids.map((id) => `+1555010${id}`) })'],
  [
    "execute({ sql: `INSERT INTO paid (id, note) VALUES (${id}, 'It''s paid :)')` })",
    "execute({ sql: `INSERT INTO paid (id, note) VALUES ${ids.map((id) => `(${id}, 'It''s paid :)')`).join(', ')}` })",
  ],
  [
    'execute({ sql: `UPDATE orders SET tries = tries + 1 WHERE id = ${id}` })',
    'execute({ sql: `UPDATE orders SET tries = tries + 1 WHERE id IN (${ids})` })',
  ],
  ['post({ url: `/v1/orders/${id}/refund` })', 'post({ url: "/v1/refunds/batch", body: { ids } })'],
  [
    'appendRows({ sheet: "s", values: [["o-" + id, 5]] })',
    'appendRows({ sheet: "s", values: ids.map((id) => ["o-" + id, 5]) })',
  ],
  ['pay({ order: id, cents: 5 })', 'payMany({ cents: Object.fromEntries(ids.map((id) => [id, 5])) })'],
  [
    'mail({ to: `${id}@example.com` })',
    'mail({ to: "me@example.com", bcc: ids.map((id) => `${id}@example.com`) })',
  ],
  ['archive({ slips: [id] })', 'archive({ slips: ids })'],
]

const range = (from, to) => Array.from({ length: to - from }, (_, at) => 7001 + from + at)
const singly = (call, ids) => `for (const id of ${JSON.stringify(ids)}) await external_${call};`
const inChunks = (call, all, size = all.length) => `const all = ${JSON.stringify(all)}
  for (let at = 0; at < all.length; at += ${size}) { const ids = all.slice(at, at + ${size}); await external_${call} };`

function timeOut() {
  throw Object.assign(new Error('No answer'), { code: 'ETIMEDOUT' })
}

/** `served` lists the items of each write that took effect. `after` may throw then. */
function shop(calls, after = () => {}) {
  const served = []
  function execute(args) {
    served.push(...(JSON.stringify(args).match(/7\d{3}/g) ?? []).map(Number))
    after()
  }
  const tools = Object.fromEntries(calls.map((call) => [call.split('(')[0], { execute }]))
  const { tool } = createCodeMode({ tools })
  return { served, run: (code, input) => tool.execute({ code, ...input }) }
}

/** The input that goes with code from which the done items are taken out. */
const inputForRest = (stopped) =>
  JSON.parse(/^To do the rest.*: (\{.*\})$/m.exec(failing(stopped, 'RepeatError').error.message)[1])

test('a bulk write that holds done items and others stops, and says which are which', async () => {
  for (const [one, many] of WAYS) {
    for (const [done, count] of [
      [1, 3],
      [2, 3],
      [1, 300],
      [150, 300],
    ]) {
      const { run, served } = shop([one, many])
      const { runId } = await run(`${singly(one, range(0, done))} null.x`)
      const stopped = await run(inChunks(many, range(0, count)), { retryOf: runId })
      assert.match(stopped.error?.message ?? '', new RegExp(`^Done \\(${done}\\): `, 'm'), many)
      assert.match(stopped.error.message, new RegExp(`^Not done \\(${count - done}\\): `, 'm'))
      resultIn(await run(inChunks(many, range(done, count)), inputForRest(stopped)))
      assert.deepEqual(served, range(0, count), many)
    }
  }
})

test("a tool's name in `skip` drops no item that is not done", async () => {
  for (const [one, many] of WAYS) {
    const { run, served } = shop([one, many])
    const { runId } = await run(`${inChunks(many, range(0, 4), 2)} null.x`)
    const code = inChunks(many, range(0, 9), 3)
    const stopped = await run(code, offersOf(await run(code, { retryOf: runId }))[0])
    assert.match(stopped.error?.message ?? '', /^Done \(1\): .*7004/m, many)
    resultIn(await run(inChunks(many, range(4, 9), 3), inputForRest(stopped)))
    assert.deepEqual(served, range(0, 9), many)
  }
})

test('the caller can still drop the whole write, or make it whole', async () => {
  for (const [choice, expected] of [[], range(0, 3)].entries()) {
    const [one, many] = WAYS[0]
    const { run, served } = shop([one, many])
    const { runId } = await run(`${singly(one, range(0, 2))} null.x`)
    const code = inChunks(many, range(0, 3))
    resultIn(await run(code, offersOf(await run(code, { retryOf: runId }))[choice]))
    assert.deepEqual(served, [...range(0, 2), ...expected])
  }
})

test('a bulk write whose items are all done is skipped', async () => {
  for (const [one, many] of WAYS) {
    const { run, served } = shop([one, many])
    const { runId } = await run(`${singly(one, range(0, 4))} null.x`)
    const code = inChunks(many, range(0, 6), 2)
    const skipped = await run(code, offersOf(await run(code, { retryOf: runId }))[0])
    // Where nothing but a row tells the writes apart, the first new chunk is asked about.
    resultIn(skipped.success ? skipped : await run(code, offersOf(skipped)[0]))
    assert.deepEqual(served, range(0, 6), many)
  }
})

test('one bulk write covers each of its items, also when its outcome was unknown', async () => {
  for (const [one, many] of WAYS) {
    for (const [done, isUnknown] of [3, 100].flatMap((done) => [false, true].map((each) => [done, each]))) {
      let calls = 0
      const { run, served } = shop([one, many], () => {
        if (isUnknown && calls++ === 0) timeOut()
      })
      const { runId } = await run(`${inChunks(many, range(0, done))} null.x`)
      const code = singly(one, range(0, done + 2))
      const stopped = failing(await run(code, { retryOf: runId }), 'RepeatError')
      resultIn(await run(code, offersOf(stopped)[0]))
      assert.deepEqual(served, range(0, done + 2), `${many}, ${done}, ${isUnknown}`)
    }
  }
})

test('an item whose outcome is unknown does not count as done', async () => {
  const [one, many] = WAYS[0]
  let calls = 0
  const { run } = shop([one, many], () => {
    if (++calls === 2) timeOut()
  })
  const { runId } = await run(singly(one, range(0, 2)))
  const stopped = await run(inChunks(many, range(0, 2)), { retryOf: runId })
  assert.match(stopped.error.message, /^Outcome unknown.* \(1\): 7002$/m)
})

test('a list that every write has does not make the next item a done one', async () => {
  const call = (body) =>
    `mail({ to: id + "@example.com", cc: ["hr@example.com", "boss@example.com"], body: "${body}" })`
  const { run, served } = shop([call('')])
  const { runId } = await run(`${singly(call('Hi there'), range(0, 1))} null.x`)
  const code = singly(call('Good day'), range(0, 3))
  resultIn(await run(code, offersOf(await run(code, { retryOf: runId }))[0]))
  assert.deepEqual(served, range(0, 3))
})

test('a part that is added to one thing does not make a second of it', async () => {
  for (const call of [
    'createInvoice({ order: id, lines: [{ sku: "a-1" }, MORE] })',
    'post({ order: id, blocks: [{ text: "Hi there" }, { text: "Good day", ...[MORE][0] && { text: "So long" } }] })',
    'mail({ to: id + "@example.com", cc: [{ box: "hr" }, MORE] })',
  ]) {
    for (const count of [1, 3]) {
      const { run, served } = shop([call])
      const { runId } = await run(`${singly(call.replace('MORE', ''), range(0, count))} null.x`)
      const code = singly(call.replace('MORE', '{ sku: "b-2", box: "boss" }'), range(0, 4))
      const stopped = await run(code, { retryOf: runId })
      assert.doesNotMatch(stopped.error.message, /To do the rest/)
      resultIn(await run(code, offersOf(stopped)[0]))
      assert.deepEqual(served, range(0, 4))
    }
  }
})

test('two writes that have one item are both skipped', async () => {
  const call = (cents) => `createOrder({ lines: [{ sku: "a-1" }, { sku: "b-2" }], cents: id + ${cents} })`
  const { run, served } = shop([call(0)])
  const { runId } = await run(`${singly(call(0), range(0, 2))} null.x`)
  const code = singly(call(100), range(0, 2))
  resultIn(await run(code, offersOf(await run(code, { retryOf: runId }))[0]))
  assert.deepEqual(served, range(0, 2))
})

test('a program does not fall back on single writes when a bulk write may have been made', async () => {
  for (const [one, many] of WAYS) {
    for (const count of [2, 100]) {
      const { run, served } = shop([one, many], () => served.length === count && timeOut())
      const ids = range(0, count)
      await run(`try { ${inChunks(many, ids)} } catch { ${singly(one, ids)} }`)
      assert.deepEqual(served, ids, `${many}, ${count}`)
    }
  }
})

test('nor on halves, nor does it send an unknown write again among its leftovers', async () => {
  for (const [one, many] of WAYS) {
    const ids = range(0, 100)
    const halved = shop([many], () => halved.served.length === 100 && timeOut())
    await halved.run(`try { ${inChunks(many, ids)} } catch { ${inChunks(many, ids, 50)} }`)
    assert.deepEqual(halved.served, ids, many)
    const { run, served } = shop([one, many], () => served.length === 2 && timeOut())
    const code = `const ids = []
      for (const id of [7001, 7002, 7003]) await external_${one}.catch(() => ids.push(id))
      ids.push(7004)
      await external_${many}`
    failing(await run(code), 'RepeatError')
    assert.deepEqual(served, range(0, 3), many)
  }
})

test('the chunks after an unknown one are made', async () => {
  for (const [, many] of WAYS) {
    const { run, served } = shop([many], () => served.length === 4 && timeOut())
    resultIn(await run(inChunks(`${many}.catch(() => {})`, range(0, 9), 2)))
    assert.deepEqual(served, range(0, 9), many)
  }
})

test('the next step for the same items is not stopped', async () => {
  for (const next of [
    'shipMany({ orders: ids })',
    'refundMany({ orders: ids })',
    'logPayments({ orders: ids })',
  ]) {
    const { run } = shop([WAYS[0][0], next])
    await run(`${singly(WAYS[0][0], range(0, 3))} null.x`)
    resultIn(await run(inChunks(next, range(0, 3))))
  }
})
