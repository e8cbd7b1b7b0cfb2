// `mode.undo` and `runs.settle`, judged by what the tools did.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, createTool, MemoryStore } from 'codemode-isolate'
import * as quickJs from 'codemode-isolate/quickjs'
import { z } from 'zod'
import { gate } from '../support/code-mode.js'
import { atFirst, CHAT, durable, failing, lostReply, resultIn } from './support.js'

/** `taken` lists the orders whose undo was entered, and `keys` its callIds. */
function shop({ pay, undo = () => {}, ...fields } = {}, config) {
  const [taken, keys] = [[], []]
  const tools = {
    pay: {
      execute: pay ?? (({ order }) => ({ id: `p${order}` })),
      undo(args, result, context) {
        taken.push(args.order)
        keys.push(context.codeMode.callId)
        return undo(args, result, context)
      },
      ...fields,
    },
    mail: {},
    approve: { requireApproval: true },
  }
  const made = durable(tools, config)
  return { ...made, taken, keys, undo: ({ runId }, context = CHAT) => made.mode.undo(runId, context) }
}
const paying = (...orders) => `for (const order of ${JSON.stringify(orders)}) await external_pay({ order });`
const ordersIn = (report) => Object.values(report).map((writes) => writes.map(({ args }) => args.order))

test('the done writes of a run and its retries are undone last first, once', async () => {
  const seen = []
  const { run, undo, taken, mode } = shop({
    undo: (args, result, { chatId }) => void seen.push([args, result, chatId]),
  })
  const first = failing(await run(`${paying(1, 2)} throw new Error('no')`), 'Error')
  const second = await run(`${paying(1, 2, 3)} await external_mail({ order: 4 })`, first)
  const report = await undo(first)
  assert.deepEqual(ordersIn(report), [[3, 2, 1], [], [4]])
  assert.deepEqual(
    [seen[0], report.standing[0].reason],
    [[{ order: 3 }, { id: 'p3' }, 'one'], 'Its tool has no undo'],
  )
  assert.deepEqual([await undo(second), taken], [report, [3, 2, 1]])
  assert.deepEqual(
    (await mode.runs.get(first.runId, CHAT)).calls.map((call) => call.undo),
    ['done', 'done'],
  )
  await assert.rejects(undo(first, { chatId: 'two' }), { name: 'NotFoundError' })
})

test('an undone write is made anew under a new callId, with or without retryOf, and can be undone again', async () => {
  for (const isRetry of [true, false]) {
    const { run, undo, taken, callIds, count } = shop()
    const failed = await run(`${paying(1)} throw 1`)
    await undo(failed)
    const again = await run(`${paying(1)} return 1`, isRetry && failed)
    assert.deepEqual([resultIn(again), count('pay'), new Set(callIds).size], [1, 2, 2])
    await undo(again)
    assert.deepEqual(taken, [1, 1])
  }
})

test('an unknown write stands until it is settled, and a failed one needs no undo', async () => {
  const pay = ({ order }) => (order === 1 ? Promise.reject(new Error('refused')) : lostReply())
  const results = []
  const { run, undo, mode } = shop({ pay, undo: (_args, result) => void results.push(result) })
  const outcome = await run('await Promise.allSettled([1, 2, 3].map((order) => external_pay({ order })))')
  const { standing, ...others } = await undo(outcome)
  assert.deepEqual(ordersIn({ ...others, standing }), [[], [], [3, 2]])
  const settle = (callId, verdict) => mode.runs.settle(outcome.runId, callId, verdict, CHAT)
  await settle(standing[0].callId, { state: 'done', result: { id: 'found' } })
  await settle(standing[1].callId, { state: 'failed' })
  assert.deepEqual([ordersIn(await undo(outcome)), results], [[[3], [], []], [{ id: 'found' }]])
  await assert.rejects(settle(standing[1].callId, { state: 'done' }), /is not unknown, but failed/)
  await assert.rejects(settle('other', { state: 'done' }), /has made no write "other"/)
  await assert.rejects(settle(standing[0].callId, { state: 'paid' }), /state must be 'done' or 'failed'/)
})

test('a retry gets the result of a write that was settled as done, and makes one that was settled as failed', async () => {
  for (const [verdict, expected] of [
    [{ state: 'done', result: 'found' }, ['found', 1]],
    [{ state: 'failed' }, ['ok', 2]],
  ]) {
    const { run, mode, count } = shop({ pay: atFirst(lostReply) })
    const code = 'return await external_pay({ order: 1 })'
    const failed = await run(code)
    await mode.runs.settle(failed.runId, failed.writes[0].callId, verdict, CHAT)
    assert.deepEqual([resultIn(await run(code, failed)), count('pay')], expected)
  }
})

test('a failed undo is tried again, under a new key after a refusal, and an unknown one only once settled', async () => {
  const faults = {
    1: () => Promise.reject(Object.assign(new Error('closed period'), { status: 409 })),
    2: () => ({ ok: false }),
    3: lostReply,
    4: () => new Promise(() => {}),
  }
  let isFaulty = true
  const { run, config, taken, keys, count } = shop({
    idempotent: true,
    retry: { attempts: 3 },
    undo: ({ order }) => isFaulty && faults[order]?.(),
  })
  const outcome = await run(paying(0, 1, 2, 3, 4))
  const mode = createCodeMode({ ...config, timeout: 200 })
  const undo = () => mode.undo(outcome.runId, CHAT)
  const { failed, undone } = await undo()
  assert.deepEqual(
    [undone.length, failed.map((write) => write.undo.state)],
    [1, ['unknown', 'unknown', 'failed', 'failed']],
  )
  assert.equal(failed[3].undo.error.message, 'closed period')
  isFaulty = false
  assert.deepEqual(
    [ordersIn(await undo()), taken],
    [
      [[2, 1, 0], [4, 3], []],
      [4, 3, 2, 1, 0, 2, 1],
    ],
  )
  assert.deepEqual([keys[5] === keys[2], keys[6] === keys[3]], [true, false])

  // Its old key would fetch the old answer, although the payment may be gone.
  failing(await run(paying(3), outcome), 'UnknownOutcomeError')
  assert.equal(count('pay'), 5)
  await mode.runs.settle(outcome.runId, failed[0].undo.callId, { state: 'done' }, CHAT)
  await mode.runs.settle(outcome.runId, failed[1].undo.callId, { state: 'failed' }, CHAT)
  assert.deepEqual([ordersIn(await undo()), taken.slice(7)], [[[4, 3, 2, 1, 0], [], []], [3]])
})

test('a paused run is given up, so that it cannot go on over its undone writes', async () => {
  const { run, undo, resume, count, mode } = shop()
  const paused = failing(await run(`${paying(1)} await external_approve({})`), 'Paused')
  assert.deepEqual(ordersIn(await undo(paused)), [[1], [], []])
  assert.match(failing(await resume(paused), 'AbortError').error.message, /undone/)
  assert.deepEqual([count('approve'), (await mode.runs.get(paused.runId, CHAT)).status], [0, 'failed'])
})

test('nothing else has the run during an undo, and an abort leaves the rest standing', async () => {
  const [entered, done] = [gate(), gate()]
  const { run, undo } = shop({ undo: () => (entered.open(), done.opened) })
  const outcome = await run(paying(1, 2))
  const controller = new AbortController()
  const undoing = undo(outcome, { ...CHAT, abortSignal: controller.signal })
  await entered.opened
  await assert.rejects(undo(outcome), { name: 'BusyError' })
  failing(await run(paying(1), outcome), 'BusyError')
  controller.abort()
  done.open()
  assert.deepEqual(ordersIn(await undoing), [[2], [], [1]])
})

test('no undo starts before the store has its intent', async () => {
  const { run, undo, taken, config } = shop()
  const outcome = await run(paying(1))
  config.store.commit = () => Promise.reject(new Error('down'))
  await assert.rejects(undo(outcome), { name: 'StoreError', message: /Run it again.*down/ })
  assert.deepEqual(taken, [])
})

test('an undo gets what execute got and gave, also after raw, and on the WebAssembly core', async () => {
  const seen = []
  const book = createTool({
    id: 'book',
    inputSchema: z.object({ day: z.coerce.date(), seats: z.number().default(2) }),
    execute: () => '{"id":"é"}',
    undo: (args, result) => void seen.push([args, result]),
  })
  const mode = quickJs.createCodeMode({ tools: [book], store: new MemoryStore() })
  const { runId } = await mode.tool.execute({ code: 'await external_book.raw({ day: "2030-01-01" })' })
  await mode.undo(runId)
  await mode.undo(runId)
  assert.deepEqual(seen, [[{ day: new Date('2030-01-01'), seats: 2 }, { id: 'é' }]])
  assert.throws(
    () => createCodeMode({ tools: { a: { execute() {}, undo: 'b' } } }),
    /undo must be a function/,
  )
})

test('a drain lets the undo under way finish, and starts no other', async () => {
  const [entered, released] = [gate(), gate()]
  const { run, undo, mode } = shop({ undo: () => (entered.open(), released.opened) })
  const undoing = undo(await run(paying(1, 2)))
  await entered.opened
  const draining = mode.drain().then(() => 'drained')
  assert.equal(await Promise.race([draining, new Promise((resolve) => setImmediate(resolve))]), undefined)
  released.open()
  await draining
  assert.deepEqual(ordersIn(await undoing), [[2], [], [1]])
})
