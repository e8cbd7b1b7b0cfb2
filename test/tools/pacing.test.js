// Only lower bounds on time are asserted, which a slow machine cannot break.
import assert from 'node:assert/strict'
import { setMaxListeners } from 'node:events'
import { after, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, createTool } from 'codemode-isolate'
import { readPacing } from '../../dist/tools/pacing/index.js'
import { THROTTLED, TRANSIENT } from '../../dist/tools/pacing/types.js'
import { failureOf, resultOf, runProgram } from '../support/code-mode.js'

const READ = { write: false }
const WRITE = { write: true }
const IDEMPOTENT = { write: true, idempotent: true }

const times = (count, call) => `await Promise.all(Array.from({ length: ${count} }, () => ${call}))`
const failure = (fields) => Object.assign(new Error('no'), fields)
const callOf = (signal = new AbortController().signal, timeoutMs = 30_000) => ({
  signal,
  timeoutMs,
  party: '',
  waitsFor() {},
})

// Pacing's timers keep no process alive, and some tests here have no run that would.
const alive = setInterval(() => {}, 1000)
after(() => clearInterval(alive))

function watched() {
  const seen = { starts: [], running: 0, most: 0 }
  seen.execute = async () => {
    seen.starts.push(performance.now())
    seen.most = Math.max(seen.most, ++seen.running)
    await sleep(10)
    seen.running--
  }
  return seen
}

function assertRate(starts, { calls, perMs }) {
  starts
    .slice(calls)
    .forEach((start, index) => assert.ok(start - starts[index] >= perMs - 1, `call ${index + calls}`))
}

test('concurrency holds across runs, for the tool or its group', async () => {
  const [alone, grouped] = [watched(), watched()]
  const tools = {
    a: createTool({ id: 'a', concurrency: 2, execute: alone.execute }),
    b: { group: 'few', execute: grouped.execute },
    c: { group: 'few', concurrency: 3, execute: grouped.execute },
  }
  const code = times(8, 'Promise.all([external_a(), external_b(), external_c()])')
  await Promise.all([resultOf({ tools }, code), resultOf({ tools }, code)])
  assert.deepEqual([alone.starts.length, grouped.starts.length], [16, 32])
  assert.ok(alone.most <= 2 && grouped.most <= 3, `${alone.most} and ${grouped.most} at once`)
})

test('a rate holds in every window, across runs and with tools that are made anew', async () => {
  const seen = watched()
  const rate = { calls: 4, perMs: 100 }
  const run = () =>
    resultOf({ tools: { a: { group: 'steady', rate, execute: seen.execute } } }, times(6, 'external_a()'))
  await Promise.all([run(), run()])
  await run()
  assert.equal(seen.starts.length, 18)
  assertRate(seen.starts, rate)
})

test("all of a group's rates hold, and calls within them start together", async () => {
  const seen = watched()
  const rates = [
    { calls: 2, perMs: 30 },
    { calls: 4, perMs: 200 },
  ]
  const [pacing] = rates.map((rate) => readPacing('a', { group: 'two rates', rate }, READ))
  await Promise.all(Array.from({ length: 8 }, () => pacing.run(seen.execute, callOf())))
  for (const rate of rates) assertRate(seen.starts, rate)
  assert.ok(seen.most >= 2)
})

test('the instructions state a rate, and a timeout says when it was the cause', async () => {
  let calls = 0
  const tools = { a: { rate: { calls: 2, perMs: 60_000 }, execute: () => ++calls } }
  assert.match(createCodeMode({ tools }).instructions, /2 calls (per|in|every)/)
  const outcome = await runProgram({ tools, timeout: 1500 }, times(5, 'external_a()'))
  assert.equal(outcome.error.name, 'TimeoutError')
  assert.match(outcome.error.message, /rate/)
  assert.deepEqual([calls, outcome.writes.length], [2, 2])
})

test('a call whose run ends while it waits never starts, and uses up nothing', async () => {
  const pacing = readPacing('a', { concurrency: 1, rate: { calls: 2, perMs: 60_000 } }, READ)
  const ended = new AbortController()
  setMaxListeners(0, ended.signal)
  const first = pacing.run(() => sleep(20), callOf())
  const waiting = Array.from({ length: 20 }, () => pacing.run(assert.fail, callOf(ended.signal)))
  ended.abort()
  for (const call of waiting) await assert.rejects(call, { name: 'AbortError' })
  await first
  assert.equal(await pacing.run(() => 'second', callOf()), 'second')
})

test('a call that hangs keeps its slot for a while after its run, but not for good', async () => {
  const pacing = readPacing('a', { concurrency: 1 }, READ)
  const ended = new AbortController()
  await new Promise((started) => pacing.run(() => new Promise(started), callOf(ended.signal, 1)))
  const start = performance.now()
  ended.abort()
  assert.ok((await pacing.run(() => performance.now(), callOf())) - start >= 1000)
})

for (const fields of [{ serial: true }, { concurrency: 1 }, { rate: { calls: 1, perMs: 2 } }]) {
  test(`parties take turns at ${Object.keys(fields)}, each in its own order`, async () => {
    const pacing = readPacing('a', { ...fields }, READ)
    const order = []
    const calls = (party, count) =>
      Array.from({ length: count }, (_, index) =>
        pacing.run(() => order.push(party + index), { ...callOf(), party }),
      )
    const flood = calls('a', 20)
    await flood[4]
    await Promise.all([...flood, ...calls('b', 3)])
    const from = order.indexOf('b0')
    assert.ok(from <= 8, order.join())
    assert.deepEqual(
      order.slice(from, from + 5).map(([party]) => party),
      [...'babab'],
    )
    assert.deepEqual(
      order.filter(([party]) => party === 'a'),
      flood.map((_, index) => `a${index}`),
    )
  })
}

test('only a write is said to have perhaps taken effect in an earlier attempt', async () => {
  for (const [effects, unknownOutcome] of [
    [READ, undefined],
    [IDEMPOTENT, true],
  ]) {
    const errors = [failure({ code: 'ECONNRESET' }), failure({ status: 409 })]
    const pacing = readPacing('a', { retry: { attempts: 2 } }, effects)
    const error = await pacing.run(() => Promise.reject(errors.shift()), callOf()).catch((thrown) => thrown)
    assert.deepEqual([error.status, error.unknownOutcome], [409, unknownOutcome])
  }
})

test('what is repeated, and how often', async () => {
  for (const [fields, error, expected] of [
    [{ readOnly: true }, failure(), 3],
    [{ idempotent: true }, 'a string', 3],
    [{ annotations: { readOnlyHint: true } }, failure(), 3],
    [{}, failure({ status: 429, retryAfterMs: 1 }), 1],
    [{ readOnly: true }, failure({ retryable: false }), 1],
    [{ idempotent: true }, failure({ retryable: false, status: 503 }), 1],
    [{ idempotent: true }, failure({ retryable: false, status: 503, [TRANSIENT]: true }), 3],
    [{ readOnly: true }, failure({ retryAfterMs: 3_600_000 }), 1],
  ]) {
    const callIds = []
    const execute = (_input, { codeMode }) => (callIds.push(codeMode.callId), Promise.reject(error))
    await failureOf({ tools: { a: { ...fields, retry: { attempts: 3 }, execute } } }, 'await external_a()')
    assert.deepEqual(callIds, Array(expected).fill(callIds[0]), JSON.stringify([fields, error]))
  }
})

test('a retry honours retryAfterMs, and keeps an unknown outcome', async () => {
  const starts = []
  const errors = [
    failure({ retryAfterMs: 300, unknownOutcome: true }),
    Object.freeze(failure({ code: 'CONFLICT' })),
  ]
  const execute = () => Promise.reject(errors[starts.push(performance.now()) - 1])
  const outcome = await runProgram(
    { tools: { a: { idempotent: true, retry: { attempts: 2 }, execute } } },
    'await external_a().catch((error) => { console.log(error.code); throw error })',
  )
  assert.ok(starts[1] - starts[0] >= 300)
  assert.deepEqual([outcome.logs, outcome.writes[0].state], [['CONFLICT'], 'unknown'])
})

test('no attempt starts after the run has ended', async () => {
  const ended = new AbortController()
  let attempts = 0
  const attempt = () => {
    attempts++
    throw failure({ retryAfterMs: 20_000 })
  }
  const call = { ...callOf(ended.signal), waitsFor: () => setImmediate(() => ended.abort()) }
  await assert.rejects(readPacing('a', { retry: { attempts: 3 } }, READ).run(attempt, call), /no/)
  assert.equal(attempts, 1)
})

test('once an attempt may have taken effect, no wait is told as one for the rate', async () => {
  const refusal = failure({ [THROTTLED]: true, retryAfterMs: 1 })
  const errors = [refusal, failure({ unknownOutcome: true }), refusal]
  const waits = []
  await readPacing('a', { retry: { attempts: 2 } }, IDEMPOTENT).run(
    () => errors.length > 0 && Promise.reject(errors.shift()),
    { ...callOf(), waitsFor: (what) => what && waits.push(what) },
  )
  assert.deepEqual(waits, ['rate', 'retry', 'retry'])
})

test('after a refusal, a crowd of calls finds the limit again with few more', async () => {
  const pacing = readPacing('a', { group: 'refusing' }, WRITE)
  let [left, refusals] = [10, 0]
  const attempt = async () => {
    const isAllowed = left-- > 0
    if (left === -1) setTimeout(() => (left = 10), 10)
    if (isAllowed) return
    refusals++
    throw failure({ [THROTTLED]: true, retryAfterMs: 20 })
  }
  await Promise.all(Array.from({ length: 100 }, () => pacing.run(attempt, callOf())))
  // The first 90, and one in each later round. Unchecked, there would be 450.
  assert.ok(refusals <= 90 + 9, `${refusals} refusals`)
})

test('a wrong field is refused at set-up', () => {
  for (const [fields, message] of [
    [{ concurrency: 0 }, /"a": concurrency must be an integer of at least 1, got 0/],
    [{ rate: 20 }, /rate must be an object like/],
    [{ rate: { calls: 20 } }, /rate.perMs must be/],
    [{ rate: { calls: 20, perMS: 1 } }, /Did you mean "perMs"/],
    [{ group: '' }, /group must be a non-empty string/],
    [{ retry: { attempts: '3' } }, /retry.attempts must be/],
  ]) {
    assert.throws(() => createCodeMode({ tools: { a: { ...fields, execute() {} } } }), message)
  }
})
