// A framework's call that reaches two hosts. test/adapters/callers.test.js has the frameworks themselves.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { deferred } from '../support/mcp.js'

const INPUT = { code: 'for (const order of [1, 2]) await external_pay({ order }); return "paid"' }
const underMastra = (more) => ({ runId: 'agent', agent: { toolCallId: 'call', suspend() {} }, ...more })

function twoHosts(pay) {
  const [store, paid] = [new MemoryStore(), []]
  const tools = { pay: { execute: ({ order }) => (paid.push(order), pay()) } }
  return { paid, hosts: [1, 2].map(() => createCodeMode({ tools, store }).tool) }
}

test('when both begin it at once, one runs it and both get its outcome', async () => {
  const { paid, hosts } = twoHosts(() => sleep(20))
  const outcomes = await Promise.all(hosts.map((tool) => tool.execute(INPUT, underMastra())))
  assert.deepEqual(
    [paid, outcomes.map(({ result }) => result)],
    [
      [1, 2],
      ['paid', 'paid'],
    ],
  )
})

test('a delivery that is aborted while it waits stops nothing, and does not say that nothing ran', async () => {
  const [begun, release] = [deferred(), deferred()]
  const { paid, hosts } = twoHosts(() => (begun.resolve(), release.promise))
  const first = hosts[0].execute(INPUT, underMastra())
  await begun.promise
  for (const tool of hosts) {
    const controller = new AbortController()
    const waiting = tool.execute(INPUT, underMastra({ abortSignal: controller.signal }))
    controller.abort()
    const { error } = await waiting
    assert.match(`${error.name}: ${error.message}`, /^AbortError: .*may (have made|make its) writes/)
  }
  const second = hosts[1].execute(INPUT, underMastra())
  release.resolve()
  assert.deepEqual([(await first).result, (await second).result, paid], ['paid', 'paid', [1, 2]])
})

test('skip and repeat must be lists of strings', async () => {
  const { tool } = createCodeMode({ tools: {} })
  assert.match((await tool.execute({ code: '', skip: 'pay' })).error.message, /\/skip must be a list/)
  assert.match((await tool.execute({ code: '', repeat: ['pay', 1] })).error.message, /\/repeat\/1 must be/)
})
