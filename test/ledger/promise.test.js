// No write is made twice, with no option set and tools that nobody annotated.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { atFirst, failing, resultIn } from '../durable/support.js'
import { bank, offersOf } from './support.js'

const payEach = (more = '') => `for (const order of [1, 2, 3]) await external_pay({ order${more} });`

test('a program that is sent again is stopped, and each input that the stop offers goes on', async () => {
  for (const [offer, expected] of [
    [1, 2, 3],
    [1, 2, 3, 1, 2, 3],
  ].entries()) {
    const { run, paid } = bank()
    await run(`${payEach()} null.x`)
    const stopped = failing(await run(`try { ${payEach()} } catch {} return 1`), 'RepeatError')
    assert.deepEqual(paid, [1, 2, 3])
    resultIn(await run(`${payEach()} return 1`, offersOf(stopped)[offer]))
    assert.deepEqual(paid, expected)
  }
})

test('a run that has finished guards nothing', async () => {
  const { run, paid } = bank()
  for (let times = 0; times < 2; times++) resultIn(await run('return external_pay({ order: 1 })'))
  assert.deepEqual(paid, [1, 1])
})

test('a write that `skip` keeps from running is named', async () => {
  const { run, paid } = bank()
  const { runId } = await run(`${payEach()} null.x`)
  const { warnings } = await run(`${payEach(", note: 'Thanks'")} return 1`, {
    retryOf: runId,
    skip: ['external_pay'],
  })
  assert.match(
    warnings[0],
    /^Because of `skip`, this run did not make 3 writes: pay\(\{"order":1,"note":"Thanks"\}\)/,
  )
  assert.deepEqual(paid, [1, 2, 3])
})

test('a permit that names nothing is refused before any write', async () => {
  const { run, paid } = bank()
  const { error } = failing(await run(payEach(), { skip: ['pya'] }), 'ValidationError')
  assert.match(error.message, /"pya", which is neither a tool nor the callId/)
  assert.deepEqual(paid, [])
})

test('a write that returns its error has failed, and a retry makes it', async () => {
  for (const reply of ['Error: not now', { ok: false }, new Response('', { status: 429 })]) {
    const { run, paid } = bank(
      atFirst(
        () => reply,
        () => {},
      ),
    )
    const code = 'await external_pay({ order: 1 }).catch(() => {}); return 1'
    const { runId, writes } = await run(code)
    assert.equal(writes[0].state, 'failed')
    resultIn(await run(code, { retryOf: runId }))
    assert.deepEqual(paid, [1])
  }
})

test('a returned error that tells of a timeout is unknown', async () => {
  const { writes, error } = await bank(() => 'Error: timed out').run('await external_pay({ order: 1 })')
  assert.deepEqual([writes[0].state, error.unknownOutcome], ['unknown', true])
})

test("a tool's identity says which writes are the same", async () => {
  const { run, paid } = bank(undefined, { identity: ({ order }) => order })
  const { runId } = await run(`${payEach()} null.x`)
  resultIn(await run(`${payEach(", note: 'Thanks'")} return 1`, { retryOf: runId }))
  assert.deepEqual(paid, [1, 2, 3])
})

test('an id that a read has echoed is still generated, and stands for the old one', async () => {
  const { run, paid } = bank()
  const code =
    'const order = crypto.randomUUID(); await external_getEcho({ order }); await external_pay({ order });'
  const { runId } = await run(`${code} null.x`)
  const result = resultIn(
    await run(`${code} return [order, (await external_getEcho({ order })).order]`, { retryOf: runId }),
  )
  assert.deepEqual([paid.length, result], [1, [paid[0], paid[0]]])
})

test('the advice names the unknown writes that a retry has not got to', async () => {
  const { run } = bank(() => Promise.reject(new Error('timed out')))
  const { runId, writes } = await run(
    'await Promise.allSettled([1, 2].map((order) => external_pay({ order }))); null.x',
  )
  const advice = failing(await run(payEach(), { retryOf: runId }), 'UnknownOutcomeError').warnings.at(-1)
  for (const { callId } of writes) assert.ok(advice.includes(callId), advice)
})

test('a warning names each kind of failure', async () => {
  const { run } = bank(({ order }) =>
    Promise.reject(new Error(order < 3 ? `No account ${order}` : 'Too much')),
  )
  const { warnings } = await run(
    'await Promise.allSettled([1, 2, 3].map((order) => external_pay({ order }))); return 1',
  )
  assert.match(warnings[0], /^3 of 3 calls of pay failed.*\n2 like: No account 1\n1 like: Too much$/)
})

test('a timeout after writes says only to send the whole program again', async () => {
  const { run } = bank(() => sleep(50), { serial: true, config: { timeout: 3000 } })
  const outcome = await run('for (let order = 0; ; order++) await external_pay({ order })')
  assert.doesNotMatch(failing(outcome, 'TimeoutError').error.message, /less|fewer/)
  assert.match(outcome.warnings.at(-1), /^Writes: \d+ done.*whole mended program/)
})

test('declarations say which functions write, and which run one at a time', () => {
  const { instructions } = bank(undefined, { serial: true }).mode
  assert.match(instructions, /external_pay\(.*; \/\/ writes, one at a time\n/)
  assert.match(instructions, /external_getEcho\(.*;\n/)
  assert.match(instructions, /at once unless marked/)
})

test('past the room for large writes, a retry stops where it would have skipped', async () => {
  const { run, paid } = bank()
  const code = payEach(', file: "x".repeat(3e6)')
  const { runId } = await run(`${code} null.x`)
  const stopped = failing(await run(`${code} return 1`, { retryOf: runId }), 'RepeatError')
  failing(await run(`${code} return 1`, offersOf(stopped)[0]), 'LostReplyError')
  assert.deepEqual(paid, [1, 2, 3])
})

test("a program's own retry pays once, however it draws its ids, and the stop's way on pays the rest", async () => {
  for (const ref of [
    'Math.floor(Math.random() * 1e10)',
    '`R${Math.floor(Math.random() * 1e9)}`',
    '`${Date.now()}-${Math.floor(Math.random() * 1e9)}`',
    'Math.random().toString().slice(2)',
    'crypto.randomUUID().slice(0, 13)',
  ]) {
    for (const tookEffect of [true, false]) {
      let isDown = true
      const { run, paid } = bank(({ order }) => {
        if (!isDown) return undefined
        isDown = false
        if (tookEffect) paid.push(order)
        throw new Error('Request timed out')
      })
      const code = `for (const order of [1, 2, 3]) {
        const pay = () => external_pay({ order, ref: ${ref} })
        await pay().catch(pay)
      }`
      const stopped = failing(await run(code), 'RepeatError')
      resultIn(await run(code, offersOf(stopped).at(tookEffect ? 0 : -1)))
      assert.deepEqual(paid, [1, 2, 3], ref)
    }
  }
})

test('where names say nothing, a way on covers only writes that are alike in the way that was shown', async () => {
  const slips = { 1: 1250, 2: 500, 3: 500 }
  for (const order of ['[1, 2, 3]', '[2, 1, 3]']) {
    const paid = []
    const { tool } = createCodeMode({
      tools: { pay: { execute: ({ slip }) => paid.push(slip) }, getSlips: { execute: () => slips } },
    })
    const codeOf = (list, memo) => `const slips = await external_getSlips()
      for (const slip of ${list}) await external_pay({ slip, dosh: slips[slip], memo: '${memo}' });`
    const { runId } = await tool.execute({ code: `${codeOf('[1, 3]', 'Payout')} null.x` })
    const code = codeOf(order, 'Your money')
    let outcome = await tool.execute({ code, retryOf: runId })
    for (let stops = 0; stops < 2; stops++) {
      const isNew = /^This write: .*"slip":2/m.test(failing(outcome, 'RepeatError').error.message)
      outcome = await tool.execute({ code, ...offersOf(outcome)[isNew ? 1 : 0] })
    }
    resultIn(outcome)
    assert.deepEqual(paid, [1, 3, 2])
  }
})

test('a stop does not offer a `repeat` again that its run has used', async () => {
  const started = []
  const { run } = bank(({ order }) => {
    started.push(order)
    if (order === 1) throw new Error('Request timed out')
  })
  const code = (cents) => `await external_pay({ order: 1 }).catch(() => {})
    await external_pay({ order: 2, cents: ${cents} })`
  const { runId, writes } = await run(code(5))
  const stopped = failing(await run(code(6), { retryOf: runId, repeat: [writes[0].callId] }), 'RepeatError')
  await run(code(6), offersOf(stopped)[0])
  assert.deepEqual(started, [1, 2, 1])
})

test("to skip another run's tool does not decide on an unknown write of the retried one", async () => {
  const { run } = bank(({ order }) =>
    order === 1 ? Promise.reject(new Error('Request timed out')) : undefined,
  )
  await run('await external_pay({ order: 2 }); null.x')
  const lost = 'await external_pay({ order: 1 }).catch(() => {}); await external_pay({ order: 2 })'
  const stopped = failing(await run(lost), 'RepeatError')
  failing(await run(payEach(), offersOf(stopped)[0]), 'UnknownOutcomeError')
})

test('to confirm an unknown write covers no other, also when its reply has come since', async () => {
  const controller = new AbortController()
  const { mode, run, paid } = bank(() => (controller.abort(), sleep(50)))
  const { runId, writes } = await mode.tool.execute(
    { code: 'await external_pay({ order: 1, cents: 5 })' },
    { abortSignal: controller.signal },
  )
  while (paid.length === 0) await sleep(20)
  const input = { retryOf: runId, skip: [writes[0].callId] }
  failing(await run('await external_pay({ order: 1, cents: 9 })', input), 'RepeatError')
})

test("a repeated write keeps its old time, and the program's own retry still does not make it again", async () => {
  const lost = () => Promise.reject(new Error('Request timed out'))
  for (const trouble of [lost, () => sleep(400)]) {
    const started = []
    const { run } = bank(({ slip }) => (started.push(slip) === 1 ? lost() : trouble()))
    const code = `const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
      const pay = () => external_pay({ slip: 4, at: new Date().toISOString(), key: crypto.randomUUID() })
      await Promise.race([pay(), sleep(200)]).catch(() => {})
      await pay()`
    const { runId, writes } = await run(code)
    await sleep(300)
    await run(code, { retryOf: runId, repeat: [writes[0].callId] })
    assert.deepEqual(started, [4, 4])
  }
})

test("a program's own timeout pays once, also when it passes before the store has been read", async () => {
  const store = new MemoryStore()
  const list = store.list.bind(store)
  store.list = (query) => sleep(300).then(() => list(query))
  const { run, paid } = bank(undefined, { config: { store } })
  await run(`const late = new Promise((resolve) => setTimeout(resolve, 10))
    await Promise.race([external_pay({ order: 1 }), late])
    await external_pay({ order: 1 }).catch(() => {})`)
  assert.deepEqual(paid, [1])
})
