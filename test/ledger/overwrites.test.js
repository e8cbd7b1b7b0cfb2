// A rollback that only sets a value back, with the tool that set it.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

const IDS = [7001, 7002, 7003]

/** `last` has each order's last write but `ship`. `ship` and `getRate` fail for the second order, `failures` times. */
function shop(code, failures = 1) {
  const last = new Map()
  const shipped = []
  const idIn = (args) => Number(/7\d{3}/.exec(JSON.stringify(args))[0])
  function decline(args) {
    if (idIn(args) === IDS[1] && failures-- > 0) throw new Error('Declined')
  }
  const setter = { execute: (args) => void last.set(idIn(args), args) }
  const tools = {
    ...Object.fromEntries([...code.matchAll(/external_(\w+)/g)].map(([, name]) => [name, setter])),
    ship: { execute: (args) => (decline(args), shipped.push(idIn(args))) },
    getRate: { execute: decline },
  }
  const { tool } = createCodeMode({ tools })
  return { last, shipped, run: (input) => tool.execute({ code, ...input }) }
}

/** Takes the first way on from each stop. */
async function finish(run) {
  let outcome = await run()
  let stops = 0
  for (let turn = 0; outcome.runId !== undefined; turn++) {
    assert.ok(turn < 6, outcome.error?.message)
    const isStop = outcome.error?.name === 'RepeatError'
    stops += isStop
    outcome = await run(isStop ? offersOf(outcome)[0] : { retryOf: outcome.runId })
  }
  resultIn(outcome)
  return stops
}

const SETTERS = [
  ['setStatus({ id, status: V })', '"shipped"', '"open"'],
  ['setStatus({ id, status: V })', '"processing"', '"failed"'],
  ['updateOrder({ orderId: id, data: { locked: V } })', 'true', 'false'],
  ['updateOrder({ id, courier: V })', '"dhl"', 'null'],
  ['crm_update_deal({ id, stage: V })', '"won"', 'before'],
  ['setPrice({ sku: "s-" + id, cents: V })', '500', '400'],
  ['assignTicket({ ticket: id, to: V })', '"ann"', '"bob"'],
  ['writeFile({ path: `/orders/${id}`, content: V })', '"It is sent"', 'before'],
  ['request({ method: "PATCH", url: `/orders/${id}`, body: { state: V } })', '"shipped"', 'before'],
  ['execute({ sql: `UPDATE orders SET state = ${V} WHERE id = ${id}` })', '"\'sent\'"', '"\'open\'"'],
]

const work = 'await external_getRate({ order: id }); await external_ship({ order: id })'
const each = (body) => `const before = 'op' + 'en'; for (const id of [${IDS}]) { ${body} }`
const PROGRAMS = [
  (set, to, back) => each(`${set(to)}; try { ${work} } catch (error) { ${set(back)}; throw error }`),
  (set, to, back) => each(`try { ${set(to)}; await external_ship({ order: id }) } catch { ${set(back)} }`),
  (set, to, back) =>
    `async function put(id, value) { ${set('value')} }
    ${each(`await put(id, ${to}); try { ${work} } catch { await put(id, ${back}) }`)}`,
  (set, to, back) => `const before = 'op' + 'en'
    await Promise.all([${IDS}].map(async (id) => { ${set(to)}; try { ${work} } catch { ${set(back)} } }))`,
]

test('a retry leaves each value as a run without a failure does', async () => {
  for (const [call, to, back] of SETTERS) {
    for (const program of PROGRAMS) {
      const code = program((value) => `await external_${call.replace('V', value)}`, to, back)
      const sound = shop(code, 0)
      resultIn(await sound.run())
      for (const failures of [1, 2]) {
        const { run, last, shipped } = shop(code, failures)
        await finish(run)
        assert.deepEqual([last, shipped.toSorted()], [sound.last, IDS], code)
      }
    }
  }
})

test('so it does where the tool has other uses', async () => {
  const update = (members) => `await external_updateOrder({ id, ${members} })`
  for (const [back, steps] of [
    ['"open"', work],
    ['before', 'await external_ship({ order: id })'],
  ]) {
    const code = each(`${update('note: "Seen it"')}; ${update('status: "shipped"')}
      try { ${steps} } catch { ${update(`status: ${back}`)} }`)
    const { run, last } = shop(code)
    await finish(run)
    assert.equal(last.get(IDS[1]).status, 'shipped', code)
  }
})

test('an item that was marked as failed ends as done', async () => {
  const set = (status) => `await external_setStatus({ id, status: "${status}" })`
  for (const [stops, start] of ['', set('processing')].entries()) {
    const { run, last } = shop(each(`${start}; try { ${work}; ${set('done')} } catch { ${set('failed')} }`))
    assert.equal(await finish(run), stops)
    assert.deepEqual(
      [...last.values()].map(({ status }) => status),
      ['done', 'done', 'done'],
    )
  }
})

test('so does one whose state no handler sets', async () => {
  const { run, last } = shop(
    each(`const [{ reason }] = await Promise.allSettled([external_ship({ order: id })])
    await external_updateOrder({ id, status: reason ? "failed" : "shipped" })`),
  )
  assert.equal(await finish(run), 0)
  assert.equal(last.get(IDS[1]).status, 'shipped')
})

test('values that follow one another as the work goes on do not stop a retry', async () => {
  const set = (status) => `await external_setStatus({ id, account: "main", status: "${status}" })`
  for (const body of [
    `${set('packed')}; ${work}; ${set('shipped')}`,
    `${set('packed')}; try { ${work}; ${set('shipped')} } catch {}`,
    `await external_updateTicket({ id, comment: "On it" }); try { ${work} } catch { await external_updateTicket({ id, comment: "It failed" }) }`,
    `await external_updateBalance({ id, amount: 1 }); try { ${work} } catch {} await external_updateBalance({ id, amount: 2 })`,
    `await external_say({ id, text: "UPDATE: on it" }); try { ${work} } catch { await external_say({ id, text: "UPDATE: it failed" }) }`,
    `await external_execute({ sql: "UPDATE stock SET n = n - 1 WHERE id = " + id }); try { ${work} } catch { await external_execute({ sql: "UPDATE stock SET late = 1 WHERE id = " + id }) }`,
    `for (const sku of ["a", "b"]) await external_updateLine({ order: id, sku, qty: 1 }).catch(() => external_updateLine({ order: id, sku, qty: 1 })); ${work}`,
  ]) {
    const { run, shipped } = shop(each(body))
    assert.equal(await finish(run), 0, body)
    assert.deepEqual(shipped.toSorted(), IDS)
  }
})
