// A resume is exact or does not happen, and no trouble with a host or its store strands a run or doubles a write.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore, ProcessCodeModeTransport } from 'codemode-isolate'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { gate } from '../support/code-mode.js'
import { eventually } from '../support/sandbox.js'
import { approveAll, atFirst, CHAT, durable, failing, resultIn } from './support.js'

const PAY_THREE = 'for (const order of [1, 2, 3]) await external_pay({ order }); return "paid"'
const orders = (did) => did.filter(([tool]) => tool === 'pay').map(([, { order }]) => order)
const statuses = async (mode) => (await mode.runs.list({}, CHAT)).map(({ status }) => status)

/** `fate(count)` says of each commit whether it is `lost` on its way, or only its answer is `unheard`. */
class TroubledStore extends MemoryStore {
  count = 0

  constructor(fate) {
    super()
    this.fate = fate
  }

  async commit(commit) {
    const fate = this.fate(++this.count, commit)
    if (fate === 'lost') throw new Error('the connection broke')
    const isTaken = await super.commit(commit)
    if (fate === 'unheard') throw new Error('the connection broke')
    return isTaken
  }
}

for (const fate of ['lost', 'unheard']) {
  test(`whichever commit is ${fate}, the run can be finished, and is not left to recovery`, async () => {
    for (let troubled = 1; troubled <= 4; troubled++) {
      const store = new TroubledStore((count) => count === troubled && fate)
      const { run, mode, did } = durable({ pay: {} }, { store })
      const first = await run(PAY_THREE)
      assert.equal(typeof first.runId, 'string')
      assert.deepEqual(await statuses(mode), [first.success ? 'succeeded' : 'failed'])
      if (!first.success) resultIn(await run(PAY_THREE, failing(first, 'StoreError')))
      assert.deepEqual(orders(did), [1, 2, 3], `commit ${troubled}`)
    }
  })
}

test('a run that failed while its store was down is marked so when the store is back', async () => {
  let isDown = false
  const store = new TroubledStore(() => isDown && 'lost')
  const { run, mode, did } = durable({ pay: { execute: atFirst(() => (isDown = true)) } }, { store })
  const failed = failing(await run(PAY_THREE), 'StoreError')
  isDown = false
  while ((await statuses(mode))[0] !== 'failed') await sleep(20)
  resultIn(await run(PAY_THREE, failed))
  assert.deepEqual(orders(did), [1, 2, 3])
})

test('a store that takes no more bytes still hears that the run has failed', async () => {
  const store = new TroubledStore((count, { bytes }) => count > 1 && bytes.length > 0 && 'lost')
  const { run, mode } = durable({ pay: {} }, { store })
  const { runId } = failing(await run(PAY_THREE), 'StoreError')
  const { status, outcome } = await mode.runs.get(runId, CHAT)
  assert.deepEqual([status, outcome.error.name], ['failed', 'StoreError'])
})

for (const busy of ['pay', 'look']) {
  test(`closing the transport during a call of ${busy} leaves the run for another host`, async () => {
    const transport = new ProcessCodeModeTransport()
    const entered = gate()
    const slow = atFirst(
      (_, { abortSignal }) => (
        entered.open(),
        sleep(busy === 'pay' ? 50 : 9000, 'ok', { signal: abortSignal })
      ),
    )
    const tools = { note: {}, pay: {}, look: { readOnly: true } }
    tools[busy].execute = slow
    const { run, config, mode, did } = durable(tools, {}, { transport })
    const running = run(`await external_note(); await external_look(); ${PAY_THREE}`)
    await entered.opened
    await transport.close()
    const { runId } = failing(await running, 'AbortError')
    assert.deepEqual(await statuses(mode), ['interrupted'])
    assert.equal(resultIn(await createCodeMode(config).resume(runId, {}, CHAT)), 'paid')
    assert.deepEqual(orders(did), [1, 2, 3])
  })
}

test('recovery stops at writes that a later run has made in the meantime', async () => {
  const transport = new ProcessCodeModeTransport()
  let closing
  const pay = { execute: atFirst(() => ((closing = transport.close()), sleep(20))) }
  const { run, config, did } = durable({ pay }, {}, { transport })
  const { runId } = await run(PAY_THREE)
  await closing
  await sleep(5)
  const next = createCodeMode(config)
  resultIn(await next.tool.execute({ code: PAY_THREE.replace('1, ', '') }, CHAT))
  failing(await next.resume(runId, {}, CHAT), 'RepeatError')
  assert.deepEqual(orders(did), [1, 2, 3])
})

test('a host that cannot replay a run names the cause, and leaves it for one that can', async (t) => {
  const quickJs = new QuickJsCodeModeTransport()
  t.after(() => quickJs.close())
  const { run, resume, config, mode, did } = durable({
    look: { readOnly: true },
    pay: { requireApproval: true },
    mail: {},
  })
  const paused = await run('await external_look(); await external_pay({ order: 1 }); return external_mail()')
  const { look, mail, pay } = config.tools
  for (const [cause, other] of [
    [/uses look,/, createCodeMode({ ...config, tools: { pay, mail } })],
    [/uses mail,/, createCodeMode({ ...config, tools: { pay, look } })],
    [/engine v8.*quickjs/, createCodeMode(config, quickJs)],
    [
      /now throws/,
      createCodeMode({
        ...config,
        tools: { pay, mail, look: { ...look, outputSchema: { type: 'string' } } },
      }),
    ],
  ]) {
    const refused = failing(await other.resume(paused.runId, approveAll(paused), CHAT), 'ReplayError')
    assert.match(refused.error.message, cause)
    const { status, pending, decisions } = await mode.runs.get(paused.runId, CHAT)
    assert.deepEqual(
      [refused.runId, status, pending, decisions],
      [paused.runId, 'paused', paused.pending, []],
    )
  }
  resultIn(await resume(paused))
  assert.deepEqual(
    did.map(([tool]) => tool),
    ['look', 'pay', 'mail'],
  )
})

test('a serial call that is approved at once waits behind a pending one, and is not asked about again', async () => {
  const asked = []
  const onApproval = ({ args }) => (asked.push(args.order), args.order !== 1 || 'pause')
  const { run, resume, did } = durable({ pay: { serial: true, requireApproval: true } }, { onApproval })
  const paused = failing(
    await run('return Promise.all([1, 2, 3].map((order) => external_pay({ order })))'),
    'Paused',
  )
  assert.deepEqual([paused.pending.length, did], [1, []])
  resultIn(await resume(paused))
  assert.deepEqual(
    [orders(did), asked],
    [
      [1, 2, 3],
      [1, 2, 3],
    ],
  )
})

test('a question that was open when its host died is asked again', async () => {
  const transport = new ProcessCodeModeTransport()
  let asked = 0
  const onApproval = () => ++asked > 1 || new Promise(() => {})
  const { run, config, did } = durable(
    { note: {}, pay: { requireApproval: true } },
    { onApproval },
    { transport },
  )
  const running = run('await external_note(); return external_pay({ order: 1 })')
  await eventually(() => asked === 1)
  await transport.close()
  resultIn(await createCodeMode(config).resume((await running).runId, {}, CHAT))
  assert.deepEqual([asked, orders(did)], [2, [1]])
})

test('a reply is what its tool returned at that moment, also behind a large one', async () => {
  const state = { count: 0 }
  const tools = {
    large: { execute: () => 'x'.repeat(9 << 20) },
    peek: { execute: () => state },
    add: { execute: () => void state.count++ },
  }
  const code = 'return (await Promise.all([external_large(), external_peek(), external_add()]))[1]'
  assert.deepEqual(resultIn(await createCodeMode({ tools }).tool.execute({ code })), { count: 0 })
})
