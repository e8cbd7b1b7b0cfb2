// A skipped write whose reply was lost gives `undefined`, which a program may take for a failure.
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

test('a run that has paused since the skip still guards the write', async () => {
  const code = `for (let n = 0; n < 2; n++) {
    try { (await external_pay({ order: 1 })).id; break } catch (error) { if (error.name === 'TypeError') await external_ask({}) }
  }`
  let started = 0
  const tools = {
    pay: { execute: () => Promise.reject(new Error(`Request ${++started} timed out`)) },
    ask: { readOnly: true, needsApproval: true, execute: () => true },
  }
  const mode = createCodeMode({ tools, store: new MemoryStore() })
  const { runId, writes } = await mode.tool.execute({ code })
  const paused = await mode.tool.execute({ code, retryOf: runId, skip: [writes[0].callId] })
  failing(await mode.resume(paused.runId, { [paused.pending[0].callId]: true }), 'RepeatError')
  assert.equal(started, 1)
})
