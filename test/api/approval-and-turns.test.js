import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { failureOf, gate, resultOf, runProgram } from '../support/code-mode.js'

function payTool(flags = { requireApproval: true }) {
  const paid = []
  const inputSchema = z.object({ amount: z.number(), currency: z.string().default('EUR') })
  return { paid, tools: { pay: { inputSchema, ...flags, execute: ({ amount }) => paid.push(amount) } } }
}

const PAY = 'return external_pay({ amount: 5 })'

test('nothing but a yes lets a marked tool run', async () => {
  const answers = [
    undefined,
    () => false,
    () => 'yes',
    () => ({ approved: false }),
    assert.fail,
    async () => assert.fail(),
  ]
  for (const flag of ['requireApproval', 'needsApproval']) {
    for (const onApproval of answers) {
      const { paid, tools } = payTool({ [flag]: true })
      const failure = await failureOf({ tools, onApproval }, PAY)
      assert.deepEqual([failure.name, failure.statuses, paid], ['ApprovalError', ['denied'], []])
    }
  }
})

test('approval is asked after validation, with what the tool will get', async () => {
  const { paid, tools } = payTool()
  const asked = []
  const config = { tools, onApproval: (request) => asked.push(request) > 0 }
  assert.equal((await failureOf(config, 'await external_pay({ amount: "5" })')).name, 'ValidationError')
  await resultOf(config, PAY, { user: 'ada' })
  const [{ tool, args, context, abortSignal }] = asked
  assert.deepEqual([asked.length, tool, args, paid], [1, 'pay', { amount: 5, currency: 'EUR' }, [5]])
  assert.deepEqual([context.user, abortSignal.aborted], ['ada', false])
})

test('a rule decides call by call, and one that throws asks', async () => {
  const { paid, tools } = payTool({
    needsApproval: async ({ amount }) => (amount === 0 ? assert.fail() : amount > 9),
  })
  const code =
    'return Promise.all([1, 10, 0].map((amount) => external_pay({ amount }).catch((error) => error.name)))'
  assert.deepEqual(await resultOf({ tools }, code), [1, 'ApprovalError', 'ApprovalError'])
  assert.deepEqual(paid, [1])
})

test('the timeout pauses while a person decides', async () => {
  assert.equal(
    await resultOf({ tools: payTool().tools, timeout: 700, onApproval: () => sleep(900, true) }, PAY),
    1,
  )
})

test('a yes that comes after the run has ended starts nothing', async () => {
  const { paid, tools } = payTool()
  const caller = new AbortController()
  const answer = gate()
  let signal
  function onApproval({ abortSignal }) {
    signal = abortSignal
    caller.abort()
    return answer.opened
  }
  assert.equal(
    (await failureOf({ tools, onApproval }, PAY, { abortSignal: caller.signal })).name,
    'AbortError',
  )
  answer.open(true)
  await sleep(1)
  assert.deepEqual([paid, signal.aborted], [[], true])
})

function overlapMeter() {
  const meter = { running: 0, most: 0 }
  meter.execute = async () => {
    meter.most = Math.max(meter.most, ++meter.running)
    await sleep(3)
    meter.running--
  }
  return meter
}

const FIVE_WRITES = 'return Promise.all([1, 2, 3, 4, 5].map(() => external_write()))'

test('a serial tool takes turns across runs and code modes', async () => {
  const meter = overlapMeter()
  const write = { serial: true, execute: meter.execute }
  await Promise.all([1, 2, 3].map(() => resultOf({ tools: { write } }, FIVE_WRITES)))
  assert.equal(meter.most, 1)
})

test('so do different tools of one group, even when a call throws', async () => {
  const meter = overlapMeter()
  const failing = { write: { serial: 'db', execute: () => meter.execute().then(assert.fail) } }
  const working = { write: { serial: 'db', execute: meter.execute } }
  await Promise.all([failureOf({ tools: failing }, FIVE_WRITES), resultOf({ tools: working }, FIVE_WRITES)])
  assert.equal(meter.most, 1)
})

test('tools of different groups run side by side', async () => {
  const meeting = gate()
  const tools = {
    wait: { serial: 'one', execute: () => meeting.opened },
    go: { serial: true, execute: () => meeting.open(1) },
  }
  assert.equal(
    await resultOf({ tools }, 'return (await Promise.all([external_wait(), external_go()]))[0]'),
    1,
  )
})

test('a call that waits for its turn never starts once its run has ended', async () => {
  const [holding, release, waiting] = [gate(), gate(), gate()]
  const started = []
  const execute = (name) => (started.push(name), holding.open(), release.opened)
  const tools = { write: { serial: true, execute } }
  const first = resultOf({ tools }, 'return external_write("first")')
  await holding.opened
  const caller = new AbortController()
  const second = runProgram({ tools, onEvent: waiting.open }, 'return external_write("second")', {
    abortSignal: caller.signal,
  })
  await waiting.opened
  caller.abort()
  await second
  release.open(1)
  await first
  await resultOf({ tools }, 'return external_write("third")')
  assert.deepEqual(started, ['first', 'third'])
})

test('a call that hangs past its run does not keep its turn for good', async () => {
  const caller = new AbortController()
  const execute = (hang) => (hang ? new Promise(() => caller.abort()) : 'free')
  const tools = { write: { serial: true, execute } }
  await runProgram({ tools, timeout: 1000 }, 'await external_write(true)', { abortSignal: caller.signal })
  assert.equal(await resultOf({ tools }, 'return external_write(false)'), 'free')
})
