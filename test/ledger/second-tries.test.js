// A program's own second try does not pay twice, and the next item of a batch is not taken for one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { bank, offersOf } from './support.js'

/** In each, `n` is 1 in the first try and 2 in the second. */
const OTHER_RETRIES = [
  'const go = (n) => PAY.catch(() => null); for (const n of [1, 2]) { if (await go(n)) break }',
  'const go = (n) => PAY; await go(1).catch(() => go(2))',
  'try { await go(order, 1) } catch { await go(order, 2) } async function go(order: number, n: number) { await PAY }',
  'const go = ({ order, n }) =>\n PAY\n try { await go({ order, n: 1 }) } catch { await go({ order, n: 2 }) }',
  'const go = async (n = 1) => { try { await PAY } catch { if (n < 2) return go(n + 1) } }; await go()',
  'for (const n of [1, 2]) try { const paid = await PAY; return paid } catch {}',
  'for (let n = 1, done = false; n < 3 && !done; n++) { try { await PAY; done = true } catch {} }',
  'for (let n = 1; n < 3; n++) { const paid = await PAY.catch(() => null); if (paid) break }',
  'let n = 1; while (true) { try { await PAY; break } catch (error) { if (++n > 2) throw error } }',
  'let n = 0; while (n++ < 2) { try { await PAY; break } catch {} }',
  'const withRetry = (act) => act(1).catch(() => act(2)); await withRetry(async (n) => PAY)',
  'const twice = (act) => act(1).catch(() => act(2)); await twice((n) => PAY)',
  'async function first(act) { for (const k of [1, 2]) try { return await act(k) } catch {} } const go = (n) => PAY; await first(go)',
  'const go = (n) => PAY.catch(() => null); (await go(1)) ?? await go(2)',
  'const go = (n) => PAY.catch(() => null); let paid = await go(1); paid ||= await go(2)',
  'const go = (n) => PAY.catch(() => null); let paid = await go(1)\n if (!paid)\n paid = await go(2)',
  'const go = (n) => PAY.catch((error) => ({ error })); const paid = await go(1); if (paid?.error) { await go(2) }',
  'const go = (n) => PAY.catch(() => null); if (await go(1)) return; await go(2)',
  'const go = (n) => PAY.catch(() => null); const paid = await go(1); if (paid !== null) console.log(1); else await go(2)',
]

/** Each pays for every `order` of `orders`, and resembles one of those. */
const BATCHES = [
  'const withRetry = (act) => (item) => act(item).catch(() => {}); const pay = withRetry((order) => PAY); for (const k of orders) await pay(k)',
  'let sent = 0; for (const order of orders) { try { await PAY; sent++ } catch {} if (sent > 9) break }',
  'for (const order of orders) await PAY.catch(() => null); return 1',
  'let n = 0; for (const order of orders) { try { await PAY; if (++n > 9) break } catch {} }',
  'let n = 0; for (const order of orders) { await PAY.catch(() => null); if (++n > 9) break }',
  'for (const order of orders) { const paid = await PAY.catch(() => null); if (!paid) continue }',
  'for (const order of orders) { await (async () => { try { await PAY; return 1 } catch {} })() }',
  'for (const order of orders) { let n = 0; do { try { await PAY; break } catch {} } while (n++ < 1) }',
  'let n = 0; while (n < 3) { const order = orders[n]; try { await PAY } catch { n++; continue } n++ }',
  'const note = (order) => order; for (const order of orders) try { await PAY; note(order) } catch { note(0) }',
  'const withRetry = (act) => act().catch(() => {}); for (const order of orders) await withRetry(() => PAY)',
  'const each = async (act) => { for (const k of orders) try { await act(k) } catch {} }; await each((order) => PAY)',
  'const go = (order) => PAY.catch(() => null); const a = await go(1); if (!a) console.log(1); await go(2); await go(3)',
  'const look = (order) => external_getEcho({ order }); (await look(1)) ?? await look(2); for (const order of orders) await PAY.catch(() => {})',
]

test("a program's own retry pays once, whatever details it changes", async () => {
  const loop = (counter, wait) => (members) => `for (let ${counter} = 1; ${counter} < 3; ${counter}++) {
    try { await ${wait(`external_pay({ order, ${members.replaceAll('TRY', counter)} })`)}; break } catch {} }`
  const impatient = (call) => `Promise.race([${call}, new Promise((_, fail) => setTimeout(fail, 50))])`
  const writtenOut = (members) => `try { await external_pay({ order, ${members.replaceAll('TRY', 1)} }) }
    catch { await external_pay({ order, ${members.replaceAll('TRY', 2)} }) }`
  const lost = () => Promise.reject(new Error('Request timed out'))
  const slow = () => sleep(250)
  const shapes = [
    [loop('attempt', String), lost],
    [loop('i', String), lost],
    [loop('i', impatient), slow],
    [writtenOut, lost],
    ...OTHER_RETRIES.map((retry) => [
      (members) => retry.replace('PAY', `external_pay({ order, ${members.replaceAll('TRY', 'n')} })`),
      lost,
    ]),
  ]
  const details = [
    'force: TRY > 1',
    '...(TRY > 1 && { note: "again" })',
    'timeoutMs: 1000 * TRY',
    'paymentId: `p-${TRY}`',
    'account: TRY > 1 ? "spare" : "main"',
    'requestId: ++count',
  ]
  for (const [shape, trouble] of shapes) {
    for (const members of details) {
      const started = []
      const { run } = bank(({ order }) => (started.push(order) === 1 ? trouble() : undefined))
      const code = `let count = 40; const order = 17; ${shape(members)}`
      const stopped = await run(code)
      assert.equal(stopped.error?.name, 'RepeatError', code)
      await run(code, { retryOf: stopped.runId })
      assert.deepEqual(started, [17], code)
      resultIn(await run(code, offersOf(stopped)[0]))
      assert.deepEqual(started, [17], code)
    }
  }
})

test('a first try that failed is not made once the second has succeeded under another id', async () => {
  const paid = []
  let isDown = true
  const execute = ({ to }) => {
    if (!isDown || to !== 'bob') return paid.push(to)
    isDown = false
    throw new Error('Declined for now')
  }
  const { tool } = createCodeMode({ tools: { pay: { execute } } })
  const code = `for (const to of ['ann', 'bob']) for (let attempt = 1; attempt < 3; attempt++)
    try { await external_pay({ to, id: to + '-' + attempt }); break } catch {};`
  const { runId } = await tool.execute({ code: `${code} null.x` })
  const stopped = failing(await tool.execute({ code, retryOf: runId }), 'RepeatError')
  resultIn(await tool.execute({ code, ...offersOf(stopped)[0] }))
  assert.deepEqual(paid, ['ann', 'bob'])
})

test("to repeat a tool's earlier writes does not let the program's own retry pay twice", async () => {
  const started = []
  const { run } = bank(({ order }) => {
    if (started.push(order) === 3) throw new Error('Request timed out')
  })
  const { runId } = await run('await external_pay({ order: 1, cents: 5 }); null.x')
  const code = `await external_pay({ order: 1, cents: 6 })
    await external_pay({ order: 2 }).catch(() => external_pay({ order: 2, force: true }))`
  const stopped = failing(await run(code, { retryOf: runId, repeat: ['pay'] }), 'RepeatError')
  assert.deepEqual(started, [1, 1, 2])
  resultIn(await run(code, offersOf(stopped)[0]))
  assert.deepEqual(started, [1, 1, 2])
})

test('a batch that only seems to try again goes on after one stop', async () => {
  const started = []
  const { run } = bank(({ cents }) => {
    if (started.push(cents) % 2 === 1) throw new Error('Request timed out')
  })
  const code = 'for (const cents of [1, 2, 3, 4]) await external_pay({ order: 1, cents }).catch(() => {})'
  const stopped = failing(await run(code), 'RepeatError')
  resultIn(await run(code, offersOf(stopped)[1]))
  assert.deepEqual(started, [1, 2, 3, 4])
})

test('a batch goes on after an unknown write, and so do writes that were called together', async () => {
  const started = []
  const { run } = bank(({ cents }) => {
    if (started.push(cents) === 1) throw new Error('Request timed out')
  })
  const code = `await Promise.allSettled([1, 2].map((cents) => external_pay({ order: 1, cents })))
    for (const order of [2, 3]) await external_pay({ order, cents: 1 })`
  resultIn(await run(code))
  assert.deepEqual(started, [1, 2, 1, 1])
})

test('paced writes that differ in an amount or a calculated value are not taken for retries', async () => {
  for (const member of ['cents: step', 'progress: step * 37']) {
    const { run, paid } = bank(() => sleep(30))
    const code = `const calls = []
      for (const step of [1, 2, 3]) {
        calls.push(Promise.race([external_pay({ order: 1, ${member} })]).catch(() => Date.now()))
        await new Promise((resolve) => setTimeout(resolve, 5))
      }
      await Promise.all(calls)`
    resultIn(await run(code))
    assert.deepEqual(paid, [1, 1, 1])
  }
})

test('a batch that resembles a retry loop goes on after an unknown write', async () => {
  for (const batch of BATCHES) {
    const started = []
    const { run } = bank(({ order }) => {
      if (started.push(order) === 1) throw new Error('Request timed out')
    })
    await run(`const orders = [1, 2, 3]; ${batch.replace('PAY', 'external_pay({ order, cents: 500 })')}`)
    assert.deepEqual(started, [1, 2, 3], batch)
  }
})

test('a reference that is cut from the clock does not pass for the next item', async () => {
  const started = []
  const { run } = bank(({ paymentId }) => {
    if (started.push(paymentId) === 1) throw new Error('Request timed out')
  })
  const code = `let now = 1700000481516; Date.now = () => now++
    const pay = () => external_pay({ paymentId: 'T' + Date.now() % 1e6 }); await pay().catch(() => pay())`
  failing(await run(code), 'RepeatError')
  assert.deepEqual(started, ['T481516'])
})

test('to skip a second try does not skip the next items, which differ in the same member', async () => {
  const started = []
  const { run } = bank(({ methodId }) => {
    if (started.push(methodId) === 1) throw new Error('Request timed out')
  })
  const code = `for (const methods of [['a1', 'b1'], ['a2', 'b2'], ['a3', 'b3']])
    for (const methodId of methods) { try { await external_pay({ methodId, cents: 5 }); break } catch {} }`
  const next = failing(await run(code, offersOf(await run(code))[0]), 'RepeatError')
  assert.match(next.error.message, /This write: .*"a2"/)
  resultIn(await run(code, offersOf(next)[1]))
  assert.deepEqual(started, ['a1', 'a2', 'a3'])
})
