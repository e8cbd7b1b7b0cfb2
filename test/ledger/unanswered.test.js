// A write that was made may give `undefined` or an error, which a program takes for a failure.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

/** The first write takes effect and times out. `again` is the code once more, with that write confirmed. */
async function afterLostReply(code, config) {
  const made = []
  const toolOf = (name) => ({
    execute({ order }) {
      if (made.push(`${name} ${order}`) === 1) throw new Error('Request timed out')
      return { id: made.length }
    },
  })
  const names = ['chargeCard', 'chargeBank', 'invoice', 'recordSale']
  const { tool } = createCodeMode({
    tools: Object.fromEntries(names.map((name) => [name, toolOf(name)])),
    ...config,
  })
  const { runId, writes } = await tool.execute({ code })
  const again = await tool.execute({ code, retryOf: runId, skip: [writes[0].callId] })
  return { made, again, run: (input) => tool.execute({ code, ...input }) }
}

const CARD = 'external_chargeCard({ order, cents: 500 })'
const forEachOrder = (body) => `for (const order of [1, 2]) { ${body} }`

test('neither a second try nor a fallback charges again', async () => {
  const bodies = [
    `for (let n = 0; n < 3; n++) try { const { id } = await ${CARD}; break } catch {}`,
    `for (let n = 0; n < 3; n++) { const paid = await ${CARD}.catch(() => null); if (paid) break }`,
    `const pay = () => external_chargeCard({ order, key: crypto.randomUUID() }).then(({ id }) => id)
     await pay().catch(pay).catch(() => {})`,
    `const paid = await ${CARD}.catch(() => null); if (!paid) await external_chargeBank({ order, cents: 500 })`,
    `try { (await ${CARD}).id } catch { await external_chargeBank({ order }) }`,
    `try { (await ${CARD}).id } catch { await external_invoice({ order, cents: 500 }) }`,
  ]
  for (const body of bodies) {
    for (const config of [{}, { store: new MemoryStore() }]) {
      const { made, again, run } = await afterLostReply(forEachOrder(body), config)
      resultIn(await run(offersOf(failing(again, 'RepeatError'))[0]))
      assert.deepEqual(made, ['chargeCard 1', 'chargeCard 2'], body)
    }
  }
})

test('nor does the second try of a reworded write', async () => {
  const codeOf = (
    memo,
  ) => `const pay = () => external_chargeCard({ order: 1, memo: '${memo}' }).then(({ id }) => id)
    await pay().catch(pay).catch(() => {})`
  const { made, again, run } = await afterLostReply(codeOf('Payout'))
  const { retryOf, skip } = offersOf(again)[0]
  await run({ code: codeOf('Your money'), retryOf, skip: skip.slice(0, 1) })
  assert.deepEqual(made, ['chargeCard 1'])
})

test('a second write that is wanted is made after one stop', async () => {
  const { made, again, run } = await afterLostReply(
    `const order = 1; try { await ${CARD}; await ${CARD} } catch {}`,
  )
  resultIn(await run(offersOf(failing(again, 'RepeatError'))[1]))
  assert.deepEqual(made, ['chargeCard 1', 'chargeCard 1'])
})

test("the item's next step runs, and so does the next item", async () => {
  const { made, again } = await afterLostReply(
    `try { ${forEachOrder(`await ${CARD}; await external_recordSale({ order, cents: 500 })`)} } catch {}`,
  )
  resultIn(again)
  assert.deepEqual(made, ['chargeCard 1', 'recordSale 1', 'chargeCard 2', 'recordSale 2'])
})

const circular = {}
circular.self = circular
const outputSchema = { type: 'object', properties: { id: { type: 'string' } } }
const RETRYING = forEachOrder(
  'for (let n = 0; n < 3; n++) try { const { id } = await external_pay({ order }); break } catch {}',
)

test('a write whose reply is refused is not made again, in its run or in a retry', async () => {
  for (const [fields, reply] of [
    [{ outputSchema }, { id: 1 }],
    [{}, circular],
  ]) {
    const paid = []
    const { tool } = createCodeMode({
      tools: { pay: { ...fields, execute: ({ order }) => (paid.push(order), reply) } },
    })
    const { runId } = await tool.execute({ code: RETRYING })
    assert.deepEqual(paid, [1, 2])
    resultIn(await tool.execute({ code: RETRYING, retryOf: runId }))
    assert.deepEqual(paid, [1, 2])
  }
})

test('nor is a fallback made for it, or a second try that differs', async () => {
  for (const second of ['chargeBank({ order: 1 })', 'chargeCard({ order: 1, force: true })']) {
    const made = []
    const charge = { outputSchema, execute: ({ order }) => ({ id: made.push(order) }) }
    const { tool } = createCodeMode({ tools: { chargeCard: charge, chargeBank: charge } })
    const code = `try { await external_chargeCard({ order: 1 }) } catch { await external_${second}.catch(() => {}) }`
    const stopped = failing(await tool.execute({ code }), 'RepeatError')
    resultIn(await tool.execute({ code, ...offersOf(stopped)[0] }))
    assert.deepEqual(made, [1], second)
  }
})

test('a write that the host has settled without a result is not made again', async () => {
  const paid = []
  const execute = ({ order }) =>
    paid.push(order) === 1 ? Promise.reject(new Error('Request timed out')) : { id: order }
  const { tool, runs } = createCodeMode({ tools: { pay: { execute } }, store: new MemoryStore() })
  const { runId, writes } = await tool.execute({ code: RETRYING })
  await runs.settle(runId, writes[0].callId, { state: 'done' })
  const stopped = failing(await tool.execute({ code: RETRYING, retryOf: runId }), 'RepeatError')
  resultIn(await tool.execute({ code: RETRYING, ...offersOf(stopped)[0] }))
  assert.deepEqual(paid, [1, 2])
})

test('a run that has paused since still guards the write', async () => {
  const code = `const key = () => crypto.randomUUID()
    for (let n = 0; n < 2; n++) {
      try { (await external_pay({ order: 1, key: key() })).id; break } catch (error) { if (n === 0) await external_getConsent({}) }
    }`
  const troubles = [
    [{}, () => Promise.reject(new Error('Request timed out'))],
    [{}, () => circular],
    [{ outputSchema }, () => ({ id: 1 })],
  ]
  for (const [fields, trouble] of troubles) {
    let started = 0
    const pay = { ...fields, execute: () => (started++, trouble()) }
    const mode = createCodeMode({
      tools: { pay, getConsent: { needsApproval: true, execute: () => true } },
      store: new MemoryStore(),
    })
    const resume = ({ runId, pending }) => mode.resume(runId, { [pending[0].callId]: true })
    const { runId, writes } = await resume(await mode.tool.execute({ code }))
    await resume(
      await mode.tool.execute({
        code,
        retryOf: runId,
        skip: writes?.map(({ callId }) => callId).filter(Boolean),
      }),
    )
    assert.equal(started, 1, String(trouble))
  }
})
