// Conversations take turns at engines and at the cores.
import assert from 'node:assert/strict'
import { setMaxListeners } from 'node:events'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
import { Cores, LOAN_MS } from '../../dist/engines/scheduler/cores.js'
import { Queue } from '../../dist/engines/scheduler/queue.js'
import { gate } from '../support/code-mode.js'
import { describeOn } from '../support/transports.js'

function chatsOn(transport, tools = {}) {
  const { tool } = createCodeMode({ tools, timeout: 60_000, conversation: ({ chat }) => chat }, transport)
  return (chat, code, abortSignal) => tool.execute({ code }, { chat, abortSignal })
}

test("one conversation's queue delays another's run by one turn", async (t) => {
  const transport = new ProcessCodeModeTransport({ maxRuns: 1 })
  t.after(() => transport.close())
  transport.traits.movesRuns = false
  const [order, entered, released] = [[], gate(), gate()]
  const run = chatsOn(transport, {
    hold: { execute: () => (entered.open(), released.opened) },
    note: { execute: (name) => order.push(name) },
  })
  const runs = [run('a', 'await external_hold()')]
  await entered.opened
  for (const name of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1']) {
    runs.push(run(name[0], `await external_note('${name}')`))
    while (transport.stats().waiting < runs.length - 1) await sleep(1)
  }
  released.open()
  await Promise.all(runs)
  assert.equal(order.join(' '), 'a1 b1 c1 a2 b2 a3 a4')
})

test('a run that wakes goes before new ones, unless its party has more places', () => {
  const queue = new Queue()
  const [fresh, woken] = [false, true].map((hasStarted) => ({
    party: String(hasStarted),
    run: { hasStarted },
  }))
  for (const ticket of [fresh, woken]) queue.add(ticket)
  const nobody = { party: () => false, ticket: () => false }
  assert.equal(
    queue.next(nobody, () => 1),
    woken,
  )
  assert.equal(
    queue.next(nobody, (party) => (party === woken.party ? 2 : 1)),
    fresh,
  )
})

test('long computations take turns on the cores, but only while another party is about', () => {
  const cores = new Cores(4)
  const held = new Set()
  const lent = []
  const engine = {
    hold: (run, ms) => (ms === LOAN_MS ? lent.push(run) : ms > 0 ? held.add(run) : held.delete(run)),
  }
  const ticketOf = (run) => ({ party: run[0], run, engine })
  const loops = ['a1', 'a2', 'a3', 'a4', 'a5', 'a6'].map(ticketOf)
  const runningAfterTick = (awake) => (
    cores.tick(awake),
    awake.flatMap(({ run }) => (held.has(run) ? [] : run)).join(' ')
  )

  for (const ticket of loops) cores.noteStart(ticket)
  for (let tick = 0; tick < 3; tick++) assert.equal(runningAfterTick(loops), 'a1 a2 a3 a4 a5 a6')
  const other = ticketOf('b1')
  cores.noteStart(other)
  assert.deepEqual([...held], ['a4', 'a5', 'a6'])
  assert.deepEqual(lent, ['a1', 'a2', 'a3'])
  assert.equal(runningAfterTick([...loops, other]), 'a4 a5 a6 b1')
  assert.equal(runningAfterTick([...loops, other]), 'a1 a2 b1')
  assert.equal(runningAfterTick([...loops, other]), 'a3 a4 b1')
})

for (const name of ['process', 'quickjs']) {
  describeOn(name, 'beside a flood of loops', ({ transport }) => {
    test('another conversation is served, and a program that was held back gives its result', async () => {
      const stop = new AbortController()
      setMaxListeners(0, stop.signal)
      const computing = gate()
      const run = chatsOn(transport, { note: { execute: computing.open } })
      const finite = run(
        'a',
        'await external_note(); let n = 0; for (const end = Date.now() + 600; Date.now() < end; ) n++; return n > 0',
      )
      await computing.opened
      const flood = Array.from({ length: 1100 }, () => run('a', 'for (;;);', stop.signal))
      await sleep(200)
      for (let n = 0; n < 3; n++) assert.equal((await run('b', `return ${n}`)).result, n)
      assert.equal((await finite).result, true)
      assert.ok(transport.stats().waiting > 0)
      stop.abort()
      for (const { error } of await Promise.all(flood)) assert.equal(error.name, 'AbortError')
    })
  })
}
