// Runs that outlast their caller.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import {
  createCodeMode,
  createCodeModeInstructions,
  createCodeModeTypes,
  MemoryStore,
} from 'codemode-isolate'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { firstVersionStore, newFolder } from '../stores/support.js'
import { DAY_MS, gate, nap, newWorld, openHost, skipTime, until } from './support.js'

test('a run that ends in time is answered as ever, and nobody else hears of it', async (t) => {
  const { run, heard, store } = openHost(t)
  const { success, result, runId } = await run(`${nap(20)} return external_send({ to: 'a' })`)
  assert.deepEqual([success, result, heard], [true, 'sent', []])
  assert.equal(
    await store.removeWakeUp({ tool: 'execute_typescript', conversation: 'chat' }, `run ${runId}`),
    false,
  )
  assert.deepEqual(await run('return 1'), { success: true, result: 1, logs: [] })
})

for (const [name, newTransport] of [
  ['the default transport', () => undefined],
  ['QuickJS', () => new QuickJsCodeModeTransport()],
]) {
  test(`three days' sleep is a row in the store, which another host wakes, on ${name}`, async (t) => {
    const skip = skipTime(t)
    const first = openHost(t, { transport: newTransport() })
    const code = `const id = crypto.randomUUID(); console.log('before'); await external_send({ first: id });
      ${nap(3 * DAY_MS)} console.log('after'); await external_send({ second: id }); return id`
    const { success, error, runId, logs, writes } = await first.run(code, { chat: 'chat', user: 'ann' })
    assert.deepEqual([success, error.name, logs, writes.length], [false, 'Running', ['before'], 1])
    assert.match(error.message, /1 write done\. It sleeps for about 3 days\. Do not poll/)
    assert.equal(await first.statusOf(runId), 'waiting')
    await first.mode.drain()

    const jobs = { context: async (chat) => ({ chat, user: 'bob' }) }
    const second = openHost(t, { world: first.world, jobs, transport: newTransport() })
    skip(3 * DAY_MS)
    const { result, ...rest } = await second.outcomeOf(runId)
    assert.deepEqual(rest, { success: true, runId, logs: ['before', 'after'], chat: 'chat' })
    assert.deepEqual(first.sent, [
      { first: result, user: 'ann' },
      { second: result, user: 'bob' },
    ])
  })
}

test('a job sleeps again and again on SQLite, and each timer takes its whole time', async (t) => {
  const store = new SqliteStore(join(newFolder(), 'runs.db'))
  const { mode, outcomeOf, sent, errors } = openHost(t, { world: newWorld(store) })
  t.after(() => store.close())
  const code = `const gaps = []
    for (let n = 0; n < 2; n++) { const at = Date.now(); ${nap(1200)} gaps.push(Date.now() - at >= 1195); await external_send({ n }) }
    return gaps`
  const { runId } = await mode.start({ code })
  assert.deepEqual((await outcomeOf(runId)).result, [true, true])
  assert.deepEqual([sent, errors], [[{ n: 0 }, { n: 1 }], []])
})

test('a wake-up that comes early does not shorten a timer, also one of 90 days', async (t) => {
  const skip = skipTime(t)
  const { mode, run, statusOf, outcomeOf } = openHost(t, { jobs: { maxMs: 100 * DAY_MS } })
  const { runId } = await run(`${nap(90 * DAY_MS)} return 'late'`)
  skip(60 * DAY_MS)
  assert.match((await mode.resume(runId, {})).error.message, /sleeps for about 30 days/)
  assert.equal(await statusOf(runId), 'waiting')
  skip(30 * DAY_MS)
  assert.equal((await outcomeOf(runId)).result, 'late')
})

test('at the timeout a run that waits for a tool goes on, and its caller can no longer abort it', async (t) => {
  const slow = gate()
  const { mode, run, outcomeOf, statusOf, sent } = openHost(t, { tools: { slow }, timeout: 1500 })
  const caller = new AbortController()
  const code = `await external_send({ n: 1 }); const reply = await external_slow(); await external_send({ n: 2 }); return reply`
  const { error, runId, calls, writes } = await run(code, { abortSignal: caller.signal })
  assert.deepEqual([error.name, await statusOf(runId)], ['Running', 'running'])
  assert.deepEqual(
    [calls, writes.map(({ state }) => state)],
    [[{ tool: 'send', status: 'ok', count: 1 }], ['done']],
  )
  caller.abort()
  slow.open('slowly')
  assert.equal((await mode.runs.wait(runId)).result, 'slowly')
  assert.deepEqual([(await outcomeOf(runId)).result, sent.length, slow.calls], ['slowly', 2, 1])
})

test('a program that computes, or can never go on, fails as it would without jobs', async (t) => {
  const { mode, run, heard, outcomeOf } = openHost(t, { timeout: 1500 })
  const stalled = await mode.start({ code: 'await new Promise(() => {})' })
  assert.equal((await run('external_send({}); while (true);')).error.name, 'TimeoutError')
  assert.equal((await run('await new Promise(() => {})')).error.name, 'TimeoutError')
  assert.match((await outcomeOf(stalled.runId)).error.message, /never settles/)
  assert.equal(heard.length, 1)
})

test('maxMs ends a job, at once if its timer is past that', async (t) => {
  const skip = skipTime(t)
  const { run, outcomeOf } = openHost(t)
  assert.match((await run(nap(31 * DAY_MS))).error.message, /next timer is due after .* \(jobs\.maxMs\)/)
  const { runId } = await run(`await external_send({}); await waitFor('never')`)
  skip(30 * DAY_MS)
  const { error, writes } = await outcomeOf(runId)
  assert.deepEqual([error.name, writes.length], ['TimeoutError', 1])
  assert.match(error.message, /jobs\.maxMs/)
})

test('a job that pauses is heard of, and goes on as a job after its decision', async (t) => {
  const skip = skipTime(t)
  const { mode, heard, outcomeOf } = openHost(t, {
    tools: { pay: { requireApproval: true, execute: () => 'paid' } },
  })
  const { runId } = await mode.start({
    code: `const reply = await external_pay(); ${nap(DAY_MS)} return reply`,
  })
  const { pending } = await outcomeOf(runId)
  assert.deepEqual((await mode.runs.wait(runId)).pending, pending)
  skip(20 * DAY_MS)
  assert.equal((await mode.resume(runId, { [pending[0].callId]: true })).error.name, 'Running')
  skip(DAY_MS)
  await until(() => heard.length === 2)
  assert.equal(heard[1].result, 'paid')
})

test('onOutcome is called again after it has thrown', async (t) => {
  let calls = 0
  const onOutcome = () => assert.ok(++calls > 1, 'not yet')
  const { mode, errors } = openHost(t, {
    world: newWorld(new MemoryStore({ leaseMs: 300 })),
    jobs: { onOutcome },
  })
  await mode.start({ code: 'throw new Error("a bug")' })
  await until(() => calls === 2)
  assert.deepEqual(
    errors.map(({ message }) => message),
    ['not yet'],
  )
})

test('the same program sent again stops before the write of a job that sleeps, and other business runs', async (t) => {
  const skip = skipTime(t)
  const { run, sent, heard } = openHost(t)
  const remind = (order) =>
    `await external_send({ order: '${order}', text: 'Please pay' }); ${nap(DAY_MS)} await external_send({ order: '${order}', text: 'Last notice' })`
  const names = []
  for (const order of ['a', 'a', 'b']) names.push((await run(remind(order))).error.name)
  assert.deepEqual(names, ['Running', 'RepeatError', 'Running'])
  skip(DAY_MS)
  await until(() => heard.length === 2)
  assert.deepEqual([heard.map(({ success }) => success), sent.length], [[true, true], 4])
})

test('a record that reaches its bound is a clear error, with the writes so far', async (t) => {
  const tools = { getPage: { execute: () => 'x'.repeat(3000) } }
  const { mode, outcomeOf } = openHost(t, { tools, limits: { maxJournalBytes: 20_000 } })
  const { runId } = await mode.start({ code: 'await external_send({}); for (;;) await external_getPage()' })
  const { error, writes } = await outcomeOf(runId)
  assert.match(error.message, /limits\.maxJournalBytes/)
  assert.deepEqual(
    writes.map(({ state }) => state),
    ['done'],
  )
})

test('start refuses bad input, and an abort after it ends nothing', async (t) => {
  const { mode, outcomeOf } = openHost(t)
  await assert.rejects(mode.start({}), { name: 'ValidationError' })
  await assert.rejects(mode.start({ code: '1', retryOf: 'none' }), { name: 'NotFoundError' })
  const request = new AbortController()
  const { runId } = await mode.start({ code: `${nap(100)} return 1` }, { abortSignal: request.signal })
  request.abort()
  assert.equal((await outcomeOf(runId)).result, 1)
  assert.equal((await outcomeOf((await mode.start({ code: 'return (' })).runId)).error.name, 'SyntaxError')
})

test('set-up says what jobs lack, and the model is told of them', () => {
  const config = { tools: {}, store: new MemoryStore(), jobs: {} }
  assert.throws(() => createCodeMode({ tools: {}, jobs: {} }), /jobs need a store/)
  assert.throws(() => createCodeMode({ ...config, store: firstVersionStore() }), /jobs needs a store with/)
  assert.throws(
    () => createCodeMode(config, { run() {}, requiresSandbox: false }),
    /jobs need a transport that can replay/,
  )
  assert.throws(() => createCodeMode({ ...config, jobs: { maxMS: 1 } }), /Did you mean "maxMs"/)
  assert.throws(() => createCodeMode({ ...config, jobs: true }), /jobs must be an object/)
  assert.match(
    createCodeModeInstructions(config),
    /waitFor\(name.*do not poll[^]*30 days in all, 30 s of CPU time/,
  )
  assert.match(createCodeModeTypes({ ...config, globals: true }), /function waitFor\(/)
  assert.doesNotMatch(createCodeModeInstructions({ tools: {}, store: config.store }), /waitFor/)
})
