// A program that tries several calls again as a whole does not make its done writes a second time.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

/** `trouble` is called before each call of `ship` or `getLabel` for order 2, and may fail it. */
function shop(trouble, config) {
  const made = []
  const toolOf = (name) => ({ execute: ({ order = '' }) => ({ id: made.push(`${name} ${order}`.trim()) }) })
  const shaky = (tool) => ({
    execute: async (args) => (args.order === 2 && (await trouble())) || tool.execute(args),
  })
  const tools = {
    ...Object.fromEntries(['charge-card', 'refund', 'flush', 'log'].map((name) => [name, toolOf(name)])),
    ship: shaky(toolOf('ship')),
    getLabel: shaky({ execute: () => 'label' }),
    getConsent: { needsApproval: Boolean(config?.store), execute: () => true },
  }
  const mode = createCodeMode({ tools, ...config })
  const of = (name) => made.filter((each) => each.startsWith(name)).map((each) => Number(each.split(' ')[1]))
  return { made, of, mode, run: (code, input) => mode.tool.execute({ code, ...input }) }
}

const refuse = () => Promise.reject(new Error('The depot is closed'))
const times =
  (count, trouble = refuse) =>
  () =>
    count-- > 0 && trouble()

const CHARGE = 'await external_charge_card({ order, key: crypto.randomUUID() })'
const STEPS = `${CHARGE}; await external_ship({ order })`
const looped = (steps) => `for (let n = 0; n < 3; n++) { try { ${steps}; break } catch {} }`
const forEachOrder = (body) => `for (const order of [1, 2, 3]) { ${body} }`
const AGAIN = `async function again<T>(act: () => Promise<T>): Promise<T> {
  for (let n = 0; ; n++) { try { return await act() } catch (error) { if (n === 2) throw error } } }`

const RETRIES = [
  forEachOrder(looped(STEPS)),
  forEachOrder(looped(`${CHARGE}; await external_getLabel({ order })`)),
  forEachOrder(looped('await Promise.all([external_ship({ order }), external_charge_card({ order })])')),
  forEachOrder(looped('await external_charge_card({ order, force: n > 0 }); await external_ship({ order })')),
  forEachOrder(`try { ${STEPS} } catch { ${STEPS} }`),
  forEachOrder(`const go = async () => { ${STEPS} }; await go().catch(go)`),
  forEachOrder(
    `const go = async (left = 2) => { try { ${STEPS} } catch { if (left) return go(left - 1) } }; await go()`,
  ),
  looped(forEachOrder(STEPS)),
  `const sell = async (order) => { ${STEPS} }; const left = []
   ${forEachOrder('await sell(order).catch(() => left.push(order))')} for (const order of left) await sell(order)`,
  `for (const left = [1, 2, 3]; left.length > 0; ) { const order = left.shift(); try { ${STEPS} } catch { left.push(order) } }`,
  forEachOrder(
    `for (let n = 0; n < 3; n++) { ${CHARGE}; if (await external_ship({ order: 2 }).then(() => true, () => false)) break }`,
  ),
  `async function sell(order: number): Promise<{ sold: boolean }> { ${STEPS}; return { sold: true } }
   ${forEachOrder(looped('await sell(order)'))}`,
  `${AGAIN}; ${forEachOrder(`await again(async () => { ${STEPS} })`)}`,
  `${AGAIN}; const sell = async (order) => { ${STEPS} }
   await Promise.all([1, 2, 3].map((order) => again(() => sell(order))))`,
]

test('a write is not made again because a later call failed', async () => {
  for (const code of RETRIES) {
    const { of, run } = shop(times(1))
    const stopped = failing(await run(code), 'RepeatError')
    resultIn(await run(code, { retryOf: stopped.runId }))
    assert.deepEqual(of('charge-card').sort(), [1, 2, 3], code)
  }
})

test('nor with a due date that has moved on', async () => {
  for (const length of [10, 16, 19]) {
    const { of, run } = shop(times(1))
    const dates = `const dates = [31, 32, 33].map((day) => new Date(Date.UTC(2030, 0, day)).toISOString().slice(0, ${length}))`
    const code = forEachOrder(
      looped(`await external_charge_card({ order, due: dates.shift() }); await external_ship({ order })`),
    )
    failing(await run(`${dates}; ${code}`), 'RepeatError')
    assert.deepEqual(of('charge-card'), [1, 2])
  }
})

test('nor when that call fails in the retry too, or by its reply', async () => {
  for (const trouble of [refuse, () => ({ ok: false })]) {
    const { made, run } = shop(times(2, trouble))
    const code = forEachOrder(
      looped(`${CHARGE}; if ((await external_ship({ order })).ok === false) continue`),
    )
    const outcome = await run(code, offersOf(failing(await run(code), 'RepeatError'))[0])
    resultIn(outcome)
    assert.match(outcome.warnings.join(), /Because of `skip`.*charge-card/)
    assert.deepEqual(
      made,
      [1, 2, 3].flatMap((order) => [`charge-card ${order}`, `ship ${order}`]),
    )
  }
})

test('a skip gives the reply and the id of the first try, and the write is listed once', async () => {
  let failures = 3
  const shipped = []
  const { tool } = createCodeMode({
    tools: {
      create: { execute: ({ id }) => ({ id }) },
      ship: { execute: (args) => (shipped.push(args), failures-- % 2 === 1 ? refuse() : 1) },
    },
  })
  const code = `${forEachOrder(
    looped(`const id = crypto.randomUUID(); const reply = await external_create({ id, order })
      await external_ship({ order, id, echo: reply.id })`),
  )}; null.x`
  const { writes } = await tool.execute({ code, ...offersOf(await tool.execute({ code }))[0] })
  assert.equal(writes.filter(({ tool }) => tool === 'create').length, 3)
  assert.equal(new Set(shipped.flatMap(({ id, echo }) => [id, echo])).size, 3)
})

test("nor after the program's own timeout, or a pause", async () => {
  const impatient = shop(times(1, () => sleep(250)))
  const late = 'new Promise((_, reject) => setTimeout(reject, 50))'
  failing(
    await impatient.run(
      forEachOrder(looped(`${CHARGE}; await Promise.race([external_ship({ order }), ${late}])`)),
    ),
    'RepeatError',
  )
  assert.deepEqual(impatient.of('charge-card'), [1, 2])

  const { of, mode, run } = shop(times(1), { store: new MemoryStore() })
  const { runId, pending } = await run(
    forEachOrder(
      `for (let n = 0; n < 3; n++) { try { ${STEPS}; break } catch { await external_getConsent({}) } }`,
    ),
  )
  failing(await mode.resume(runId, { [pending[0].callId]: true }), 'RepeatError')
  assert.deepEqual(of('charge-card'), [1, 2])
})

test('a write that each try needs is made after one stop', async () => {
  const { of, run } = shop(times(3))
  const code = forEachOrder(looped('await external_flush({}); await external_ship({ order })'))
  resultIn(await run(code, offersOf(failing(await run(code), 'RepeatError'))[1]))
  assert.deepEqual(of('ship'), [1, 2, 3])
  assert.equal(of('flush').length, 5)
})

test('equal writes are made where no failure leads back to them, or the first was taken back', async () => {
  const ship = 'await external_ship({ order })'
  const programs = [
    [
      `for (let order = 1; order < 4; order++) { await external_flush({})
      const label = await external_getLabel({ order }).catch(() => ''); if (label.includes('END')) break }`,
      'flush',
      3,
    ],
    [
      `for (const order of [1, 2, 2]) { try { await external_ship({ order, name: 'a' }); await external_flush({ name: 'a' }) } catch {} }`,
      'flush',
      2,
    ],
    [forEachOrder(looped(`${ship}; await external_flush({})`)), 'flush', 3],
    [forEachOrder(`await external_flush({}); ${looped(ship)}`), 'flush', 3],
    [forEachOrder(`try { await external_flush({}); ${ship} } catch {}`), 'flush', 3],
    [
      `${AGAIN}; ${forEachOrder(`await again(() => external_flush({})); await again(async () => ${ship})`)}`,
      'flush',
      3,
    ],
    [`for (const order of [1, 1, 2, 1]) { ${looped(ship)} }`, 'ship', 4],
    [`for (const order of [1, 1, 3]) { ${looped(STEPS)} }`, 'charge-card', 3],
    [
      forEachOrder('try { await external_flush({ orderId: 2 }); await external_ship({ order }) } catch {}'),
      'flush',
      3,
    ],
    [forEachOrder(looped(`await external_log({}); ${ship}`)), 'log', 4],
    [
      forEachOrder(
        `for (let n = 0; n < 3; n++) { try { ${STEPS}; break } catch { await external_refund({ order }) } }`,
      ),
      'charge-card',
      4,
    ],
  ]
  for (const [code, name, count] of programs) {
    const { of, run } = shop(times(1))
    assert.equal((await run(code)).error, undefined, code)
    assert.equal(of(name).length, count, code)
  }
})

test('an amount that is calculated from a read is not added again', async () => {
  let balance = 100
  const tools = {
    getBalance: { execute: () => balance },
    setBalance: { execute: (args) => (balance = args.balance) },
    mail: { execute: times(2) },
  }
  const { tool } = createCodeMode({ tools })
  const code = looped(`const balance = (await external_getBalance({})) + 10
    await external_setBalance({ account: 'ann', balance }); await external_mail({ to: 'bob' })`)
  const stopped = failing(await tool.execute({ code }), 'RepeatError')
  resultIn(await tool.execute({ code, ...offersOf(stopped)[0] }))
  assert.equal(balance, 110)
})
