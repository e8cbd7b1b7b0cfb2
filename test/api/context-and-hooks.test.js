import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeModeTool } from 'codemode-isolate'
import { splitImages } from '../../dist/adapters/shared/images.js'
import { failureOf, resultOf } from '../support/code-mode.js'

test('a tool gets the outer context, and a signal that survives a spread and fires on failure', async () => {
  let copy
  const tools = {
    wait: { execute: (_, context) => new Promise(() => (copy = { ...context })) },
    ping: { execute() {} },
  }
  await failureOf({ tools }, 'external_wait(); await external_ping(); throw new Error("stop")', {
    user: 'ada',
  })
  assert.deepEqual([copy.user, copy.abortSignal.aborted], ['ada', true])
})

test("Mastra's resume data is withheld, and suspend throws", async () => {
  const scope = { threadId: 't', resumeData: 1, suspendPayload: 2, suspend: assert.fail }
  const outer = { ...scope, agent: { ...scope }, workflow: { ...scope } }
  let context
  await resultOf(
    { tools: { look: { execute: (_, given) => void (context = given) } } },
    'await external_look()',
    outer,
  )
  for (const inner of [context, context.agent, context.workflow]) {
    assert.deepEqual([inner.threadId, 'resumeData' in inner, 'suspendPayload' in inner], ['t', false, false])
    assert.throws(() => inner.suspend(), /cannot suspend inside code mode/)
  }
  assert.equal(outer.agent.resumeData, 1)
})

test("a tool keeps its `this`, and a generator's reply is its last yield", async () => {
  class Counter {
    #start = 5
    async *execute() {
      yield this.#start
      yield this.#start + 1
    }
  }
  assert.equal(await resultOf({ tools: { count: new Counter() } }, 'return external_count()'), 6)
})

test("AsyncLocalStorage reaches each tool through approvals and turns, and never another run's", async () => {
  const storage = new AsyncLocalStorage()
  const execute = () => sleep(1, storage.getStore())
  const tool = createCodeModeTool({
    tools: { plain: { execute }, guarded: { execute, serial: true, requireApproval: true } },
    onApproval: ({ context }) => storage.run('approver', sleep, 1, storage.getStore() === context.user),
  })
  const code = 'return Promise.all([external_plain(), external_guarded(), external_guarded()])'
  const users = ['ada', 'bo', 'cy', undefined]
  const outcomes = await Promise.all(
    users.map((user) => storage.run(user, () => tool.execute({ code }, { user }))),
  )
  assert.deepEqual(
    outcomes.map((outcome) => outcome.result),
    users.map((user) => Array(3).fill(user ?? null)),
  )
})

const tools = {
  echo: { inputSchema: { type: 'object' }, execute: (input) => input },
  fail: { execute: () => Promise.reject(new RangeError('no')) },
  pay: { requireApproval: true, execute() {} },
  hang: { execute: () => new Promise(() => {}) },
  liar: { outputSchema: { type: 'string' }, execute: () => 1 },
}

test('onEvent streams calls, results and logs, and onTrace has the same ids', async () => {
  const [events, traces] = [[], []]
  const code = `
    console.log('start')
    await external_echo({ a: 1 })
    for (const call of [() => external_echo(5), external_fail, external_pay]) await call().catch(() => {})
    external_hang()
    await external_liar()`
  await failureOf(
    { tools, onEvent: (event) => events.push(event), onTrace: (trace) => traces.push(trace) },
    code,
  )
  const brief = events.map(({ type, id, tool, status, message }) =>
    [type, id, tool, status, message].join(' ').trim().replace(/ +/g, ' '),
  )
  assert.deepEqual(brief, [
    'log start',
    ...['call 1 echo', 'result 1 echo ok', 'call 2 echo', 'result 2 echo invalid'],
    ...['call 3 fail', 'result 3 fail error', 'call 4 pay', 'result 4 pay denied'],
    ...['call 5 hang', 'call 6 liar', 'result 6 liar ok', 'result 6 liar error', 'result 5 hang aborted'],
  ])
  assert.deepEqual(
    [events[1].args, events[2].result, events[6].error],
    [{ a: 1 }, { a: 1 }, { name: 'RangeError', message: 'no' }],
  )
  assert.deepEqual(new Set(events.map((event) => event.runId)), new Set([traces[0].runId]))
  assert.deepEqual(
    traces[0].calls.map((call) => call.status),
    ['ok', 'invalid', 'error', 'denied', 'aborted', 'error'],
  )
})

test('a hook that throws, rejects or edits its event disturbs nothing', async () => {
  const edit = (event) => event.args && (event.args.a = 'redacted')
  for (const hook of [assert.fail, async () => assert.fail(), edit]) {
    const code = 'console.log(1); return external_echo({ a: 1 })'
    assert.deepEqual(await resultOf({ tools, onEvent: hook, onTrace: hook }, code), { a: 1 })
  }
})

test('splitImages finds images anywhere, and leaves a note in their place', () => {
  const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' }
  const plain = { success: true, logs: [], result: { type: 'image', data: 'AAAA', mimeType: 'text/plain' } }
  assert.equal(splitImages(plain).outcome, plain)
  const { outcome, images } = splitImages({ ...plain, result: { shots: [1, { ...image, page: 2 }] } })
  assert.deepEqual(images, [image])
  assert.deepEqual(outcome.result, { shots: [1, { ...image, page: 2, data: '[attached as image 1]' }] })
})
