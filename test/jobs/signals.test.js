// `waitFor`, `signal` and `cancel`.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DAY_MS, gate, nap, openHost, skipTime, until } from './support.js'

test('each signal answers one waitFor of its name, in order, across sleeps', async (t) => {
  const { mode, run, sent, reaches, outcomeOf } = openHost(t)
  const { runId, error } = await run(`const got = []
    for (let n = 0; n < 3; n++) { got.push(await waitFor('paid')); await external_send({ n }) }
    return [...got, await waitFor('early'), ...(await Promise.all([waitFor('two'), waitFor('two')]))]`)
  assert.match(error.message, /waiting for the signal "paid"/)
  await mode.runs.signal(runId, 'early', 'sent before')
  for (const [index, data] of [{ é: '😀' }, undefined, 0].entries()) {
    assert.equal(await mode.runs.signal(runId, 'paid', data), true)
    await until(() => sent.length > index)
    await reaches(runId, 'waiting')
  }
  for (const data of [1, 2]) await mode.runs.signal(runId, 'two', data)
  assert.deepEqual((await outcomeOf(runId)).result, [{ é: '😀' }, null, 0, 'sent before', 1, 2])
  assert.deepEqual([await mode.runs.signal(runId, 'paid'), sent.length], [false, 3])
})

test('a wait times out by an error that the program can catch, counted from its start', async (t) => {
  const skip = skipTime(t)
  const { mode, run, outcomeOf } = openHost(t)
  const waiting = (ms) => `return waitFor('paid', { timeoutMs: ${ms} }).catch((error) => error.name)`
  assert.equal((await run(waiting(20))).result, 'TimeoutError')
  const { runId } = await run(waiting(2 * DAY_MS))
  skip(DAY_MS)
  assert.equal((await mode.resume(runId, {})).error.name, 'Running')
  skip(DAY_MS)
  assert.equal((await outcomeOf(runId)).result, 'TimeoutError')
})

test('a host that wakes a job late gives it signals and timers in the order of their times', async (t) => {
  const skip = skipTime(t)
  const first = openHost(t)
  const codes = [
    `return Promise.race([waitFor('paid'), new Promise((r) => setTimeout(r, ${2 * DAY_MS}, 'chased'))])`,
    `return waitFor('paid', { timeoutMs: ${2 * DAY_MS} }).catch(() => 'chased')`,
  ]
  const runIds = []
  for (const code of [...codes, ...codes]) runIds.push((await first.run(code)).runId)
  await first.mode.drain()
  for (const [index, runId] of runIds.entries()) {
    skip([DAY_MS, 0, 2 * DAY_MS, 0][index])
    await first.mode.runs.signal(runId, 'paid', 'paid')
  }
  const { outcomeOf } = openHost(t, { world: first.world })
  const outcomes = await Promise.all(runIds.map(outcomeOf))
  assert.deepEqual(
    outcomes.map(({ result }) => result),
    ['paid', 'paid', 'chased', 'chased'],
  )
})

test('a wait that has lost a race neither holds the run up nor takes a later signal', async (t) => {
  const { mode, run, outcomeOf } = openHost(t)
  const lose = `await Promise.race([waitFor('x'), new Promise((r) => setTimeout(r, 1))]);`
  assert.equal((await run(`${lose} return 'over'`)).result, 'over')
  const { runId } = await run(`${lose} return { got: waitFor('x') }`)
  await mode.runs.signal(runId, 'x', 7)
  assert.deepEqual((await outcomeOf(runId)).result, { got: 7 })
})

test('a signal and a cancel reach a job that another host is carrying', async (t) => {
  const slow = gate({ readOnly: true })
  const carrier = openHost(t, { tools: { slow } })
  const other = openHost(t, { world: carrier.world, tools: { slow: { execute: assert.fail } } })
  const code = `await external_send({ got: await Promise.race([waitFor('go'), external_slow()]) }); await external_slow()`
  const { runId } = await carrier.mode.start({ code })
  await until(() => slow.calls === 1)
  await other.mode.runs.signal(runId, 'go', 1)
  await until(() => slow.calls === 2)
  const { error, writes } = await other.mode.runs.cancel(runId)
  assert.deepEqual([error.name, writes.length, carrier.sent], ['AbortError', 1, [{ got: 1 }]])
})

test('cancel lets a write finish, and starts no other', async (t) => {
  const slow = gate()
  const { mode, sent } = openHost(t, { tools: { slow } })
  const { runId } = await mode.start({ code: 'await external_slow(); await external_send({})' })
  await until(() => slow.calls === 1)
  const cancelling = mode.runs.cancel(runId)
  setTimeout(slow.open, 50, 'done')
  const { error, writes } = await cancelling
  assert.deepEqual([error.name, writes.map(({ state }) => state), sent], ['AbortError', ['done'], []])
})

test('a job that sleeps or is paused is cancelled, also by a host without its tools, and can be retried', async (t) => {
  const first = openHost(t, { tools: { pay: { requireApproval: true, execute: assert.fail } } })
  const code = `await external_send({ n: 1 }); const got = await waitFor('go'); ${nap(DAY_MS)} await external_pay()`
  const [sleeper, paused] = [await first.run(code), await first.run('await external_pay()')]
  await first.mode.runs.signal(sleeper.runId, 'go', 'once')
  await first.mode.drain()
  const { mode, outcomeOf, sent } = openHost(t, { world: first.world })
  for (const { runId } of [sleeper, paused]) {
    const outcome = await mode.runs.cancel(runId)
    assert.match(outcome.error.message, /cancelled/)
    assert.deepEqual(
      [await mode.runs.cancel(runId), await outcomeOf(runId)],
      [outcome, { ...outcome, chat: 'chat' }],
    )
  }
  const mended = `await external_send({ n: 1 }); return waitFor('go')`
  assert.equal((await mode.tool.execute({ code: mended, retryOf: sleeper.runId })).result, 'once')
  assert.deepEqual(sent, [{ n: 1 }])
})

test('another conversation cannot reach a job, and bad input is named', async (t) => {
  const limits = { maxToolResultBytes: 1000, maxJournalBytes: 3000 }
  const tools = { waitFor: { readOnly: true, execute: () => 'a tool' } }
  const { mode, run, statusOf } = openHost(t, { limits, tools })
  const { runId } = await run(`await waitFor('x')`)
  const stranger = { chat: 'other' }
  await assert.rejects(mode.runs.signal(runId, 'x', 1, stranger), { name: 'NotFoundError' })
  await assert.rejects(mode.runs.cancel(runId, stranger), { name: 'NotFoundError' })
  await assert.rejects(mode.runs.wait(runId, stranger), { name: 'NotFoundError' })
  await assert.rejects(mode.runs.wait(runId, { abortSignal: AbortSignal.timeout(20) }), {
    name: 'TimeoutError',
  })
  await assert.rejects(mode.runs.signal(runId, ''), /name must be a non-empty string/)
  await assert.rejects(mode.runs.signal(runId, 'x', 'x'.repeat(1000)), /not sent.*maxToolResultBytes/)
  assert.equal(await statusOf(runId), 'waiting')
  for (const args of ['', '5', `'x', 5`, `'x', { timeout: 5 }`, `'x', { timeoutMs: '5' }`])
    assert.match((await run(`await waitFor(${args})`)).error.message, /waitFor takes a signal's name/)
  assert.equal((await run('return external_waitFor()')).result, 'a tool')
})
