import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { createCodeMode, QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { runProgram } from '../../support/cases.js'
import { testFlood } from '../flood.js'

const transport = new QuickJsCodeModeTransport()
after(() => transport.close())

const run = async (...rest) => (await runProgram(transport, ...rest)).outcome

/** A builtin that never looks at the deadline. */
const STUCK = 'Array(2 ** 32 - 1).indexOf(1)'

/** Starts `code` and waits until it has logged. */
async function start(code) {
  const controller = new AbortController()
  let outcome
  await new Promise((resolve) => {
    const onEvent = ({ type }) => type === 'log' && resolve()
    outcome = run(code, { onEvent }, { abortSignal: controller.signal })
  })
  return { outcome, abort: () => controller.abort() }
}

test('a stuck worker holds up no other run, and is killed with its logs and calls kept', async () => {
  const stuck = await start(`await external_echo(); console.log('before'); ${STUCK}`)
  assert.equal((await run('return 1')).result, 1)
  stuck.abort()
  const { error, logs, calls } = await stuck.outcome
  assert.deepEqual(
    [error.name, logs, calls],
    ['AbortError', ['before'], [{ tool: 'echo', status: 'ok', count: 1 }]],
  )
  assert.equal((await run('return 2')).result, 2)
})

test('a schema pattern that backtracks ends with the deadline', async () => {
  const slow = { inputSchema: { type: 'string', pattern: '^(a+)+$' }, execute: () => 1 }
  const { error } = await run('await external_slow("a".repeat(60) + "!")', { tools: { slow }, timeout: 200 })
  assert.equal(error.name, 'TimeoutError')
})

test('each of many concurrent runs gets its own answer', async () => {
  const { tool } = createCodeMode({ tools: { twice: { execute: (n) => 2 * n } } }, transport)
  const numbers = Array.from({ length: 200 }, (_, n) => n)
  const outcomes = await Promise.all(
    numbers.map((n) => tool.execute({ code: `return external_twice(${n})` })),
  )
  assert.deepEqual(
    outcomes.map(({ result }) => result / 2),
    numbers,
  )
})

test('a tool may run code mode itself', async () => {
  const inner = {
    execute: async (n) =>
      (await tool.execute({ code: `return ${n} && 1 + await external_inner(${n - 1})` })).result,
  }
  const { tool } = createCodeMode({ tools: { inner } }, transport)
  assert.equal(await inner.execute(3), 3)
})

test('a worker that has forgotten a catalog is sent it again', async () => {
  const tools = Array.from(
    { length: 20 },
    (_, n) => createCodeMode({ tools: { [`t${n}`]: { execute: () => n } } }, transport).tool,
  )
  for (const n of [...tools.keys(), 0, 19, 1]) {
    assert.equal((await tools[n].execute({ code: `return external_t${n}()` })).result, n)
  }
})

test('the run after one that took much memory succeeds', async () => {
  assert.equal((await run('return new Uint8Array(1e8).length')).result, 1e8)
  assert.equal((await run('return 1')).result, 1)
})

test('close ends running and waiting runs, and the transport can be used again', async () => {
  const stuck = await start(`console.log('before'); ${STUCK}`)
  const others = Array.from({ length: 40 }, () => run('await new Promise(() => {})'))
  await transport.close()
  for (const { error } of await Promise.all([stuck.outcome, ...others])) {
    assert.equal(error.name, 'AbortError')
    assert.match(error.message, /closed/)
  }
  assert.equal((await run('return 1')).result, 1)
})

test('wrong options name the culprit', () => {
  const make = (options) => () => new QuickJsCodeModeTransport(options)
  assert.throws(make({ memoryLimitMB: 64 }), /"memoryLimitMB".*"memoryLimitMb"/)
  assert.throws(make({ memoryLimitMb: 4096 }), /memoryLimitMb must be an integer from 8 to 2000, got 4096/)
  assert.throws(make({ maxStackSizeBytes: '1MB' }), /maxStackSizeBytes must be .* got "1MB"/)
  assert.throws(make(null), /must be an object/)
  assert.throws(
    () => createCodeMode({ tools: { t: { execute() {} } }, sandbox: {} }),
    /does not use a sandbox/,
  )
})

testFlood('quickjs')
