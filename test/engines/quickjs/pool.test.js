// A pool that is full. Small ones, since every worker takes time to boot.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { workerPlacement } from '../../../dist/engines/quickjs/placement.js'
import { Scheduler } from '../../../dist/engines/scheduler/scheduler.js'

const ENGINE = { memoryBytes: 2 ** 24, maxStackSizeBytes: 2 ** 18 }

function codeModeOn(t, size, config) {
  const transport = new QuickJsCodeModeTransport()
  transport.scheduler = new Scheduler(workerPlacement(ENGINE), { memoryBytes: Infinity, ...size })
  t.after(() => transport.close())
  const { tool } = createCodeMode(config, transport)
  return (code, context) => tool.execute({ code }, context)
}

test('nested runs finish when outer ones hold every worker and more are waiting', async (t) => {
  const inner = { execute: async (n) => (await run(`return ${n}`)).result }
  const run = codeModeOn(t, { runs: 2, runsWhenStalled: 8 }, { tools: { inner } })
  const numbers = [...Array(12).keys()]
  const outcomes = await Promise.all(numbers.map((n) => run(`return external_inner(${n})`)))
  assert.deepEqual(
    outcomes.map(({ result }) => result),
    numbers,
  )
})

test('a run that awaits approval does not count', async (t) => {
  const write = { requireApproval: true, execute: () => 'written' }
  const onApproval = async () => (await run('return true')).result
  const run = codeModeOn(t, { runs: 1 }, { tools: { write }, onApproval })
  assert.equal((await run('return external_write()')).result, 'written')
})

test('a run that is aborted while it waits never starts', async (t) => {
  const entered = []
  const run = codeModeOn(t, { runs: 1 }, { tools: { note: { execute: (n) => entered.push(n) } } })
  const controller = new AbortController()
  const runs = [1, 2, 3].map((n) =>
    run(`await external_note(${n})`, n === 2 ? { abortSignal: controller.signal } : {}),
  )
  controller.abort()
  assert.equal((await Promise.all(runs))[1].error.name, 'AbortError')
  assert.deepEqual(entered.sort(), [1, 3])
})
