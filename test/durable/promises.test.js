// What a store promises, whatever the transport.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode } from 'codemode-isolate'
import { gate } from '../support/code-mode.js'
import { eventually } from '../support/sandbox.js'
import { approveAll, CHAT, durable, failing, resultIn, watchedStore } from './support.js'

const PAY = { pay: { requireApproval: true } }
const statusesOf = async (mode, query, context = CHAT) =>
  (await mode.runs.list(query, context)).map(({ status }) => status)

test('values and resuming do not exist without a store', async () => {
  const mode = createCodeMode({ tools: { pay: { execute: () => 1 } } })
  const outcome = await mode.tool.execute({ code: 'await external_pay(); throw new Error(typeof saveValue)' })
  assert.deepEqual([outcome.error.message, mode.resume], ['undefined', undefined])
  assert.doesNotMatch(
    JSON.stringify(mode.tool.inputSchema['~standard'].jsonSchema.input()) + mode.instructions,
    /saveValue/,
  )
})

test('a run that neither writes nor pauses stores nothing', async () => {
  const used = []
  const store = watchedStore((name, call) => (used.push(name), call()))
  const { run } = durable({ look: { readOnly: true } }, { store })
  assert.equal((await run('await external_look(); throw 1')).runId, undefined)
  assert.deepEqual(
    used.filter((name) => name === 'commit' || name === 'append'),
    [],
  )
})

test("a write's intent is durable before it starts, and it does not start while the store is down", async () => {
  let isDown = false
  const store = watchedStore((_, call) => (isDown ? Promise.reject(new Error('down')) : sleep(2).then(call)))
  async function execute({ n }, { codeMode }) {
    const { calls } = await mode.runs.get(codeMode.runId, CHAT)
    isDown = n === 2
    return calls.at(-1).args
  }
  const { run, mode, count } = durable({ pay: { execute } }, { store })
  assert.deepEqual(resultIn(await run('return external_pay({ n: 1 })')), { n: 1 })
  const failed = failing(
    await run('for (const n of [2, 3, 4]) await external_pay({ n }).catch(() => {})'),
    'StoreError',
  )
  assert.deepEqual([count('pay'), failed.writes.map(({ state }) => state)], [2, ['done']])
})

test('a reply that comes after its run has ended is recorded', async () => {
  const [late, controller] = [gate(), new AbortController()]
  const { run, mode, count } = durable({ pay: { execute: () => (controller.abort(), late.opened) } })
  const failed = failing(
    await run('await external_pay()', undefined, { ...CHAT, abortSignal: controller.signal }),
    'AbortError',
  )
  assert.equal(failed.writes[0].state, 'unknown')
  failing(await run('await external_pay()', failed), 'UnknownOutcomeError')
  late.open('paid')
  while ((await mode.runs.get(failed.runId, CHAT)).calls[0].state !== 'done') await sleep(5)
  assert.deepEqual([resultIn(await run('return external_pay()', failed)), count('pay')], ['paid', 1])
})

test('a write whose reply was refused is not made again', async () => {
  const tools = { json: { outputSchema: { type: 'string' } }, odd: { execute: () => () => {} } }
  const { run, did } = durable(tools)
  const calls = '[await external_json().catch((e) => e.name), await external_odd().catch((e) => e.name)]'
  const failed = await run(`${calls}; throw 1`)
  assert.deepEqual(
    [resultIn(await run(`return ${calls}`, failed)), did.length],
    [['ValidationError', 'TypeError'], 2],
  )
})

test('a run exists only in its conversation and for its code tool', async () => {
  const { run, resume, mode, config, count } = durable(PAY)
  const paused = await run('return external_pay()')
  for (const [other, context] of [
    [mode, { chatId: 'two' }],
    [createCodeMode({ ...config, id: 'other' }), CHAT],
  ]) {
    assert.equal((await other.resume(paused.runId, approveAll(paused), context)).success, false)
    assert.equal(
      (await other.tool.execute({ code: 'return 1', retryOf: paused.runId }, context)).success,
      false,
    )
    assert.deepEqual(
      [
        await other.runs.get(paused.runId, context),
        await other.runs.list({}, context),
        await other.runs.delete(paused.runId, context),
      ],
      [undefined, [], false],
    )
  }
  assert.equal(count('pay'), 0)
  assert.deepEqual(await statusesOf(mode, { status: 'paused', all: true }, { chatId: 'two' }), ['paused'])
  assert.equal(resultIn(await resume(paused)), 1)
})

test('runs are listed newest first, read and deleted', async () => {
  const { run, mode } = durable({ ...PAY, log: {} })
  await run('return external_log()')
  const failed = await run('await external_log({ a: 1 }); throw 1')
  await run('await external_pay()')
  assert.deepEqual(await statusesOf(mode), ['paused', 'failed', 'succeeded'])
  assert.deepEqual(
    [await statusesOf(mode, { limit: 1 }), await statusesOf(mode, { status: 'failed' })],
    [['paused'], ['failed']],
  )
  const { calls, outcome } = await mode.runs.get(failed.runId, CHAT)
  assert.deepEqual([calls[0].args, calls[0].state, calls[0].result, outcome], [{ a: 1 }, 'done', 2, failed])
  assert.equal(await mode.runs.delete(failed.runId, CHAT), true)
  assert.deepEqual(await statusesOf(mode), ['paused', 'succeeded'])
})

test('a second resume is busy meanwhile, and gives the outcome again afterwards', async () => {
  const bank = gate()
  const { run, resume, mode, count, callIds } = durable({
    pay: { requireApproval: true, execute: () => bank.opened },
  })
  const paused = await run('console.log("once"); return external_pay()')
  const first = resume(paused)
  await eventually(() => count('pay') === 1)
  failing(await resume(paused), 'BusyError')
  failing(await run('return external_pay()', paused), 'BusyError')
  await assert.rejects(mode.runs.delete(paused.runId, CHAT), { name: 'BusyError' })
  assert.deepEqual(await statusesOf(mode), ['running'])
  bank.open('paid')
  assert.deepEqual(await resume(paused, await first.then(() => ({}))), await first)
  assert.deepEqual([resultIn(await first), callIds], ['paid', [paused.pending[0].callId]])
})

test("onApproval may answer 'pause', and the run first goes as far as it can", async () => {
  const { run, resume, did } = durable(
    { ...PAY, log: { execute: () => sleep(20) } },
    { onApproval: ({ args }) => args.n === 1 || 'pause' },
  )
  const paused = await run(`const held = external_pay({ n: 0 }); await external_pay({ n: 1 })
    await external_log(); return Promise.all([held, external_pay({ n: 2 })])`)
  assert.deepEqual([failing(paused, 'Paused').pending.map(({ args }) => args.n), did.length], [[0, 2], 2])
  assert.deepEqual(resultIn(await resume(paused)), [3, 4])
})

test('timers stand still in a pause, so a call that races one can be approved', async () => {
  const { run, resume } = durable(PAY)
  const late = 'new Promise((r) => setTimeout(r, 1000, "late"))'
  const paused = failing(await run(`return Promise.race([external_pay(), ${late}])`), 'Paused')
  await sleep(1100)
  assert.equal(resultIn(await resume(paused)), 1)
})

test('a pause has the documented shape, and ids that cannot be guessed', async () => {
  const { run } = durable(PAY)
  const [paused, other] = [
    await run('console.log("hi"); await external_pay({ n: 1 })'),
    await run('external_pay()'),
  ]
  const { runId, pending, error } = paused
  assert.deepEqual(paused, {
    success: false,
    runId,
    pending: [{ callId: pending[0].callId, tool: 'pay', args: { n: 1 } }],
    error: { name: 'Paused', message: error.message },
    logs: ['hi'],
  })
  assert.ok([...runId].filter((letter, at) => letter !== other.runId[at]).length > 16)
})

test('a decision with `remaining` holds through later pauses', async () => {
  const { run, resume, count } = durable({ ...PAY, ship: { requireApproval: true } })
  const paused = await run(
    'await external_pay({ n: 1 }); await external_ship(); await external_pay({ n: 2 }); return 1',
  )
  const again = await resume(paused, { [paused.pending[0].callId]: { approved: true, remaining: true } })
  assert.deepEqual([again.pending[0].tool, resultIn(await resume(again)), count('pay')], ['ship', 1, 2])
})

test('wrong decisions and ids are refused, and leave the run as it was', async () => {
  const { run, resume, mode, count } = durable(PAY)
  const paused = await run('return external_pay()')
  const { callId } = paused.pending[0]
  for (const decisions of [
    { [callId]: 'yes' },
    { [callId]: { approved: 1 } },
    [true],
    new Map([[callId, true]]),
    null,
  ])
    failing(await resume(paused, decisions), 'ValidationError')
  failing(await mode.resume(undefined, {}, CHAT), 'ValidationError')
  for (const runId of ['', 'nope', '__proto__']) failing(await resume({ runId }), 'NotFoundError')
  const abortSignal = AbortSignal.abort()
  failing(await resume(paused, approveAll(paused), { ...CHAT, abortSignal }), 'AbortError')
  assert.match(failing(await resume(paused, { other: true }), 'Paused').warnings.join(), /"other"/)
  assert.deepEqual([count('pay'), resultIn(await resume(paused))], [0, 1])
})

test('with a store, the model is told of retryOf and of values', () => {
  const { mode } = durable({})
  const { properties, required } = mode.tool.inputSchema['~standard'].jsonSchema.input()
  assert.deepEqual([Object.keys(properties), required], [['code', 'retryOf', 'skip', 'repeat'], ['code']])
  for (const word of ['retryOf', 'saveValue', 'loadValue', 'listValues'])
    assert.ok(mode.instructions.includes(word), word)
})

test('what the model is shown of a pause is bounded', async () => {
  const { run, mode } = durable(PAY)
  const paused = await run(
    'await Promise.all(Array.from({ length: 500 }, (_, n) => external_pay({ n, text: "x".repeat(2000) })))',
  )
  assert.deepEqual([paused.pending.length, paused.pending[499].args.text.length], [500, 2000])
  assert.ok(JSON.stringify(mode.tool.toModelOutput(paused) ?? paused).length < 20_000)
})

test('a decision covers exactly the arguments that were shown', async () => {
  let rate = 2
  const validate = ({ amount }) => ({ value: { cents: amount * rate } })
  const inputSchema = {
    '~standard': { version: 1, vendor: 'test', validate, jsonSchema: { input: () => ({ type: 'object' }) } },
  }
  const { run, resume, did } = durable({ pay: { requireApproval: true, inputSchema } })
  const paused = await run('return external_pay({ amount: 5 })')
  assert.deepEqual(paused.pending[0].args, { cents: 10 })
  rate = 200
  await resume(paused)
  for (const [, args] of did) assert.deepEqual(args, { cents: 10 })
})

test('a replay that departs from the record starts nothing', async () => {
  const { run, config, did } = durable({ ...PAY, look: { readOnly: true }, log: {} })
  const paused = await run('await external_look().catch(() => external_log()); await external_pay()')
  const { look, ...others } = config.tools
  for (const tools of [others, { ...others, look: { ...look, outputSchema: { type: 'string' } } }]) {
    const again = await run('await external_look().catch(() => external_log()); await external_pay()')
    const before = did.length
    failing(
      await createCodeMode({ ...config, tools }).resume(again.runId, approveAll(again), CHAT),
      'ReplayError',
    )
    assert.equal(did.length, before)
  }
  const grown = createCodeMode({ ...config, tools: { added: look, ...config.tools } })
  resultIn(await grown.resume(paused.runId, approveAll(paused), CHAT))
})

test('waits are not waited again, and the timeout is fresh', async () => {
  const { run, config } = durable({ ...PAY, log: {} })
  const start = 'await external_log(); await new Promise((r) => setTimeout(r, 2000))'
  const [paused, failed] = await Promise.all([
    run(`${start}; return external_pay()`),
    run(`${start}; throw 1`),
  ])
  const hasty = createCodeMode({ ...config, timeout: 1900 })
  resultIn(await hasty.resume(paused.runId, approveAll(paused), CHAT))
  resultIn(await hasty.tool.execute({ code: `${start}; return 1`, retryOf: failed.runId }, CHAT))
})

test('a loop that waits on the clock ends, live and in a replay', async () => {
  const { run, resume, did } = durable(PAY)
  const paused = await run(
    'let turns = 0; for (const end = Date.now() + 20; Date.now() < end; ) turns++; await external_pay({ turns }); return turns',
  )
  assert.equal(resultIn(await resume(paused)), did[0][1].turns)
})

test('a write that was done is not put to approval again', async () => {
  let asked = 0
  const { run, count } = durable(PAY, { onApproval: () => ++asked > 0 })
  resultIn(await run('return external_pay()', await run('await external_pay(); throw 1')))
  assert.deepEqual([asked, count('pay')], [1, 1])
})

test('a retry may pause, and a retry of a paused run leaves nothing to be approved twice', async () => {
  const { run, resume, count } = durable({ ...PAY, log: {} })
  const code = 'await external_log(); return external_pay()'
  const paused = failing(await run(code, await run('await external_log(); throw 1')), 'Paused')
  const retried = await run(code, paused)
  if (retried.pending) await resume(retried)
  await resume(paused)
  assert.deepEqual([count('log'), count('pay')], [1, 1])
})

test('a retry of any run of a chain continues from all of them, also after one has succeeded', async () => {
  const { run, did } = durable({ pay: {} })
  const pays = (...ns) => `for (const n of [${ns}]) await external_pay({ n });`
  const first = await run(`${pays(1)} throw 1`)
  await run(`${pays(2)} throw 1`, first)
  resultIn(await run(`${pays(3, 2, 1)} return 1`, first))
  resultIn(await run(`${pays(1, 2, 3, 4)} return 1`, first))
  assert.deepEqual(
    did.map(([, { n }]) => n),
    [1, 2, 3, 4],
  )
})

test('a retry that fails before any write can still be retried', async () => {
  const { run, count } = durable({ pay: {} })
  const failed = await run('await external_pay(); throw 1')
  for (const code of ['null.x', 'return {']) {
    const again = await run(code, failed)
    assert.equal(typeof again.runId, 'string')
    resultIn(await run('return external_pay()', again))
  }
  assert.equal(count('pay'), 1)
})

test('a record or values past their limit get a clear refusal', async () => {
  const limits = { maxJournalBytes: 50_000, maxValueBytes: 1000 }
  const { run, count } = durable(
    { look: { readOnly: true, execute: () => 'x'.repeat(30_000) }, pay: {} },
    { limits },
  )
  const { error } = await run('await external_look(); await external_look(); await external_pay()')
  assert.match(error.message, /maxJournalBytes/)
  assert.equal(count('pay'), 0)
  assert.match((await run('await saveValue("a", "x".repeat(2000))')).error.message, /maxValueBytes/)
})

test('a replay sees the values that the run saw, and saves none again', async () => {
  const { run, resume, mode } = durable(PAY)
  await run('await saveValue("n", 1)')
  const paused = await run(
    'const n = await loadValue("n"); await saveValue("n", n + 1); await external_pay({ n }); return n',
  )
  await run('await saveValue("n", 10)')
  assert.deepEqual([resultIn(await resume(paused)), await mode.values.get('n', CHAT)], [1, 10])
})
