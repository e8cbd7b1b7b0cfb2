// What the host decides about reads, writes and approval, whatever the transport.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeModeInstructions, createTool } from 'codemode-isolate'
import { resultOf, runProgram } from '../../support/code-mode.js'

const execute = () => 1
const never = () => new Promise(() => {})
const times = (count, call) => `Array.from({ length: ${count} }, (_, n) => ${call})`

test('a tool is a write unless it says otherwise, and only a failure lists writes', async () => {
  const tools = {
    read: createTool({ id: 'read', readOnly: true, execute }),
    hinted: { annotations: { readOnlyHint: true }, execute },
    overruled: { readOnly: false, annotations: { readOnlyHint: true }, execute },
    idempotent: { idempotent: true, execute },
  }
  const calls = Object.keys(tools).map((id) => `await external_${id}({ a: 1 });`)
  assert.deepEqual(
    (await runProgram({ tools }, `${calls.join('')} throw 1`)).writes,
    ['overruled', 'idempotent'].map((tool) => ({ tool, args: { a: 1 }, state: 'done', result: 1 })),
  )
  assert.ok(!('writes' in (await runProgram({ tools }, `${calls[0]} throw 1`))))
  assert.ok(!('writes' in (await runProgram({ tools }, `${calls[2]} return 1`))))
  assert.match(createCodeModeInstructions({ tools }), /`retryOf`/)
})

test('writes fit 8 KiB by shortening values first', async () => {
  const tools = { put: { execute: ({ n, text }) => (n % 2 ? { text } : Promise.reject(new Error(text))) } }
  for (const text of ['x', '😀', '\\u0000']) {
    const code = `await Promise.allSettled(${times(30, `external_put({ n, text: '${text}'.repeat(5e4) })`)}); throw 1`
    const { writes, writesOmitted } = await runProgram({ tools }, code)
    assert.ok(Buffer.byteLength(JSON.stringify(writes)) <= 8192)
    assert.deepEqual([writes.length, writesOmitted], [30, undefined])
    writes.forEach(({ args }, n) => assert.match(JSON.stringify(args), new RegExp(`n\\\\?":${n}\\b`)))
  }
})

test('then by dropping entries, the unknown ones last', async () => {
  const tools = { put: { execute: ({ n }) => (n % 100 === 50 ? never() : n) } }
  const code = `await ${times(1000, 'external_put({ n })')}.at(-1); throw 1`
  const { writes, writesOmitted } = await runProgram({ tools }, code)
  assert.ok(Buffer.byteLength(JSON.stringify(writes)) <= 8192)
  assert.equal(writes.length + writesOmitted, 1000)
  assert.equal(writes.filter(({ state }) => state === 'unknown').length, 10)
  const order = writes.map(({ args }) => args.n)
  assert.deepEqual(
    order,
    order.toSorted((a, b) => a - b),
  )
  assert.ok(order.every(Number.isInteger))
})

test('the hooks and the tool get the context and the same ids', async () => {
  const [seen, ids] = [[], []]
  const hook = (told, context) => seen.push([told.runId, context.user])
  const config = {
    tools: {
      pay: {
        requireApproval: true,
        execute: (_, { codeMode }) => void ids.push([codeMode.runId, codeMode.callId]),
      },
    },
    onApproval: ({ runId, callId }) => ids.push([runId, callId]) > 0,
    onEvent: hook,
    onTrace: hook,
  }
  await resultOf(config, 'await external_pay(); return 1', { user: 'ada' })
  assert.deepEqual(ids[1], ids[0])
  assert.deepEqual(seen, Array(3).fill([ids[0][0], 'ada']))
  await resultOf(config, 'await external_pay(); return 1', { user: 'ada' })
  assert.equal(new Set(ids.flat()).size, 4)
})

const approving = (onApproval) => ({
  tools: { pay: { requireApproval: true, execute }, ship: { requireApproval: true, execute } },
  onApproval,
})
const PAY = 'external_pay({ n }).catch((e) => `${e.name} ${e.message}`)'

test("a refusal's reason reaches the program, and only true approves", async () => {
  const answers = [
    { approved: true },
    { approved: false, reason: 'over budget' },
    { approved: 'yes' },
    {},
    'pause',
  ]
  const [paid, ...refused] = await resultOf(
    approving(({ args }) => answers[args.n]),
    `return Promise.all(${times(5, PAY)})`,
  )
  assert.equal(paid, 1)
  assert.match(refused[0], /over budget/)
  for (const text of refused) assert.match(text, /^ApprovalError/)
})

for (const approved of [true, false]) {
  test(`remaining: ${approved} holds for that tool and that run, also for calls that already wait`, async () => {
    const asked = []
    const config = approving(({ tool, args }) => {
      asked.push(args.n === 'later' ? 'later' : tool)
      return (
        tool === 'ship' ||
        (args.n === 0 ? sleep(5, { approved, reason: 'so be it', remaining: true }) : never())
      )
    })
    const code = `const first = await Promise.all(${times(3, PAY)}), n = 'later'
      return [await external_ship(), ...first, await ${PAY}]`
    for (let round = 0; round < 2; round++) {
      asked.length = 0
      const [shipped, ...answers] = await resultOf(config, code)
      assert.deepEqual([shipped, asked[0], asked.at(-1), asked.includes('later')], [1, 'pay', 'ship', false])
      for (const answer of answers) assert.match(String(answer), approved ? /^1$/ : /so be it/)
    }
  })
}

test('no tool starts after the deadline, though the host was too busy to notice it', async () => {
  let started = 0
  const block = () =>
    void setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600))
  const tools = { block: { execute: block }, write: { execute: () => ++started } }
  const code = 'await external_block(); await new Promise((r) => setTimeout(r, 20)); await external_write()'
  assert.equal((await runProgram({ tools, timeout: 500 }, code)).error.name, 'TimeoutError')
  assert.equal(started, 0)
})
