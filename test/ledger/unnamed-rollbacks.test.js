// A handler takes a write back with a tool whose name does not say so.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { offersOf } from './support.js'

const IDS = [7001, 7002, 7003]
const nameOf = (call) => /\w+/.exec(call)[0]

/** `made` lists the second order's writes. Its first `ship` or `getRate` is declined. */
function shop(code) {
  const made = []
  let failures = 1
  const toolFor = (name) => ({
    execute(args) {
      if (!JSON.stringify(args).includes(IDS[1])) return { ok: true }
      if (['ship', 'getRate'].includes(name) && failures-- > 0) throw new Error('Declined')
      if (!name.startsWith('get')) made.push(name)
      return { ok: true }
    },
  })
  const names = [...code.matchAll(/external_(\w+)/g)].map(([, name]) => name)
  const { tool } = createCodeMode({ tools: Object.fromEntries(names.map((name) => [name, toolFor(name)])) })
  return { made, run: (input) => tool.execute({ code, ...input }) }
}

const SHIP = 'await external_ship({ order: id })'
const each = (body) => `const before = 'op' + 'en'; for (const id of [${IDS}]) { ${body} }`
const PROGRAMS = [
  (step, back) => each(`${step}; try { ${SHIP} } catch (error) { ${back}; throw error }`),
  (step, back) => each(`${step}; try { ${SHIP} } catch { ${back} }`),
  (step, back) =>
    each(`try { ${step}; await external_getRate({ id }); ${SHIP} } catch { ${back}; return 0 }`),
  (step, back) => each(`${step}; const sent = ${SHIP}.catch(() => null); if (!sent) ${back}`),
  (step, back) =>
    `async function undo(id) { ${back} } ${each(`${step}; try { ${SHIP} } catch { await undo(id) }`)}`,
  (step, back) =>
    each(
      `${step}; try { await external_getRate({ id }) } catch { ${back}; continue } try { ${SHIP} } catch { ${back} }`,
    ),
]
const programsOf = (pair) =>
  PROGRAMS.map((program) => program(...pair.map((call) => `await external_${call}`)))

test('the retry stops at the write that was taken back, and can make it again', async () => {
  for (const pair of [
    ['approve({ id })', 'setStatus({ id, status: "pending" })'],
    ['approveOrder({ orderId: id })', 'updateOrder({ orderId: id, state: before })'],
    ['approve({ id })', 'reject({ id, reason: "It failed" })'],
    ['publish({ id })', 'updatePost({ id, draft: true })'],
    ['activateUser({ id })', 'suspendUser({ id })'],
    ['closeTicket({ id })', 'reopenTicket({ id })'],
    ['setStatus({ id, status: "paid" })', 'updateOrder({ id, status: "open" })'],
    ['confirm({ id })', 'execute({ sql: "UPDATE orders SET state = 0 WHERE id = " + id })'],
    ['takeStock({ order: id })', 'putBack({ order: id })'],
    ['charge({ order: id, cents: 5 })', 'createAdjustment({ order: id, amount: -5 })'],
    ['charge({ order: id, cents: 5 })', 'payBack({ order: id, cents: 5 })'],
    ['startVm({ id })', 'tearDown({ id })'],
    ['charge({ order: id, cents: 5 })', 'chargeback({ order: id })'],
  ]) {
    for (const code of programsOf(pair)) {
      const { run, made } = shop(code)
      const stopped = await run({ retryOf: (await run()).runId })
      assert.match(stopped.error?.message ?? '', new RegExp(`^After it: ${nameOf(pair[1])}`, 'm'), code)
      await run(offersOf(stopped).find(({ repeat }) => repeat))
      assert.deepEqual(made.slice(0, 3), [...pair, pair[0]].map(nameOf), code)
    }
  }
})

test('a report of the failure takes nothing back', async () => {
  for (const pair of [
    ['charge({ order: id, cents: 5 })', 'setStatus({ id, status: "failed" })'],
    ['charge({ order: id, cents: 5 })', 'notifyOps({ id })'],
    ['approve({ id })', 'addComment({ id, text: "It failed" })'],
    ['approve({ id })', 'logFailure({ id })'],
  ]) {
    for (const code of programsOf(pair)) {
      const { run, made } = shop(code)
      assert.equal((await run({ retryOf: (await run()).runId })).error, undefined, code)
      assert.deepEqual(made, [...pair.map(nameOf), 'ship'], code)
    }
  }
})

test("nor does a handler's tool where it is the usual next step", async () => {
  for (const [step, usual, forFailure] of [
    ['approve({ id })', 'setStatus({ id, status: "shipped" })', 'setStatus({ id, status: "failed" })'],
    ['takeStock({ order: id })', 'finish({ order: id })', 'finish({ order: id })'],
  ]) {
    const { run, made } = shop(
      each(`await external_${step}
        try { await external_getEcho({}) } catch { await external_${forFailure}; continue }
        await external_${usual}; ${SHIP}`),
    )
    assert.equal((await run({ retryOf: (await run()).runId })).error, undefined, usual)
    assert.deepEqual(made, [nameOf(step), nameOf(usual), 'ship'])
  }
})

test('a fallback that may be a rollback is still made once', async () => {
  const { run, made } = shop(
    each(
      `await external_pack({ order: id }); try { ${SHIP} } catch { await external_courier({ order: id }) }`,
    ),
  )
  let outcome = await run({ retryOf: (await run()).runId })
  for (let stops = 0; outcome.error?.name === 'RepeatError' && stops < 4; stops++) {
    outcome = await run(offersOf(outcome)[0])
  }
  assert.equal(outcome.error, undefined)
  assert.deepEqual(made, ['pack', 'courier'])
})

test('to make a released write again does not make a payment again that only may be taken back', async () => {
  for (const ending of ['', 'throw error']) {
    const { run, made } = shop(
      each(`await external_reserve({ order: id }); await external_charge({ order: id })
        try { await external_getRate({ id }) } catch (error) {
          await external_release({ order: id }); await external_handOver({ order: id }); ${ending} }`),
    )
    const stopped = await run(offersOf(await run({ retryOf: (await run()).runId }))[0])
    assert.match(stopped.error?.message ?? '', /^This write: charge/m)
    assert.deepEqual(made, ['reserve', 'charge', 'release', 'handOver', 'reserve'])
  }
})
