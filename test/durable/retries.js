// The ways in which a program fails half-way, each mended on a ledger that must show every credit once.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { atFirst, CHAT, durable, failing, resultIn } from './support.js'

const IDS = Array.from({ length: 12 }, (_, id) => id)
const credit = 'external_credit({ id })'
const inTurn = (step = '') =>
  `const all = []; for (const id of [${IDS}]) { ${step}; all.push(await ${credit}) }`

function ledger(on, config, tools) {
  const credited = []
  const execute = ({ id }) => sleep(id % 3).then(() => (credited.push(id), `receipt ${id}`))
  const bank = durable({ credit: { execute }, ...tools }, config, on)
  function assertSettled(outcome) {
    assert.deepEqual(
      [resultIn(outcome), credited.toSorted((a, b) => a - b)],
      [IDS.map((id) => `receipt ${id}`), IDS],
    )
  }
  return { ...bank, assertSettled }
}

export function retryTests(on) {
  for (const [name, broken, replayed] of [
    ['after the writes', `${inTurn()}; all.total.toFixed()`, 12],
    ['amid the writes', inTurn('if (id === 5) null.x'), 5],
  ]) {
    test(`a retry mends a bug ${name}`, async () => {
      const { run, assertSettled } = ledger(on)
      const outcome = await run(`${inTurn()}; return all`, failing(await run(broken), 'TypeError'))
      assertSettled(outcome)
      assert.deepEqual(
        [outcome.replayed, outcome.warnings],
        [[{ tool: 'credit', count: replayed }], undefined],
      )
    })
  }

  test('a retry mends parallel writes, of which some were done, some in flight and some queued', async () => {
    const check = { readOnly: true, execute: () => sleep(2).then(() => Promise.reject(new RangeError('no'))) }
    const { run, assertSettled } = ledger(on, { limits: { maxConcurrentCalls: 4 } }, { check })
    const failed = await run(
      `await Promise.all([${IDS}].flatMap((id) => id === 5 ? [external_check(), ${credit}] : ${credit}))`,
    )
    assert.ok(failing(failed, 'RangeError').writes.length >= 5)
    assertSettled(await run(`return Promise.all([${IDS}].map((id) => ${credit}))`, failed))
  })

  test('a retry of read, change and write back adds once', async () => {
    let balance = 100
    const tools = {
      get: { readOnly: true, execute: () => balance },
      set: { execute: ({ to }) => (balance = to) },
    }
    const { run, mode } = durable(tools, {}, on)
    const add = 'await external_set({ to: (await external_get()) + 10 });'
    const failed = await run(`${add} ${add} null.x`)
    const code = `${add} ${add} ${add} return external_get()`
    failing(await run(code, failed), 'RepeatError')
    assert.equal(resultIn(await mode.tool.execute({ code, retryOf: failed.runId, skip: ['set'] }, CHAT)), 130)
  })

  test('two identical writes that are both meant happen twice in all', async () => {
    const { run, count } = durable({ tip: {} }, {}, on)
    const tip = 'await external_tip({ cents: 50 })'
    const second = await run(`${tip}; ${tip}; null.x`, await run(`${tip}; null.x`))
    assert.deepEqual([resultIn(await run(`return [${tip}, ${tip}]`, second)), count('tip')], [[1, 2], 2])
  })

  test('a retry goes on after a timeout', async () => {
    const wait = { readOnly: true, execute: atFirst(() => new Promise(() => {})) }
    const { run, assertSettled } = ledger(on, { timeout: on.name === 'stdio' ? 5000 : 2500 }, { wait })
    const code = `${inTurn('if (id === 5) await external_wait()')}; return all`
    assertSettled(await run(code, failing(await run(code), 'TimeoutError')))
  })

  test(
    'a retry goes on after a result that was too large',
    { skip: !on.name && 'a foreign transport bounds its own result' },
    async () => {
      const { run, assertSettled } = ledger(on, { limits: { maxResultBytes: 1000 } })
      const failed = failing(await run(`${inTurn()}; return all.join().repeat(100)`), 'LimitError')
      assertSettled(await run(`${inTurn()}; return all`, failed))
    },
  )

  test('a chain of three mends makes each write once', async () => {
    const { run, assertSettled } = ledger(on)
    let failed
    for (const bug of [3, 1, 9])
      failed = failing(await run(inTurn(`if (id === ${bug}) null.x`), failed), 'TypeError')
    assertSettled(await run(`${inTurn()}; return all`, failed))
  })

  test("another conversation's retryOf runs nothing, and leaves the run to its own", async () => {
    const { run, count, assertSettled } = ledger(on)
    const failed = await run(inTurn('if (id === 5) null.x'))
    const refused = failing(await run(`${inTurn()}; return all`, failed, { chatId: 'two' }), 'NotFoundError')
    assert.deepEqual([count('credit'), refused.writes, refused.runId], [5, undefined, undefined])
    assertSettled(await run(`${inTurn()}; return all`, failed))
  })
}
