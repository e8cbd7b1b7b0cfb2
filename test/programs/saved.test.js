// Saving programs and running them, from the application and from a model's program.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { runInNewContext } from 'node:vm'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import * as quickJs from 'codemode-isolate/quickjs'
import { z } from 'zod'
import { approveAll, atFirst, CHAT, durable, failing, resultIn } from '../durable/support.js'

const OTHER = { chatId: 'two' }
const inputSchema = z.object({ order: z.string(), amount: z.number().default(5) })
const PAY = 'const amount: number = input.amount\nreturn await external_pay({ order: input.order, amount })'

async function shop(code = PAY, tools = {}, config = {}, shared = {}) {
  const made = durable({ pay: { execute: () => 'paid' }, wipe: {}, ...tools }, config, shared)
  const { programs } = made.mode
  await programs.save('pay', { code, description: 'Pays an order.', inputSchema }, CHAT)
  const ways = {
    programs: (input, failed) => programs.run('pay', input, CHAT, failed && { retryOf: failed.runId }),
    runProgram: (input, failed) =>
      made.run(`return await runProgram('pay', ${JSON.stringify(input)})`, failed),
  }
  return { ...made, programs, ways }
}

for (const way of ['programs', 'runProgram']) {
  test(`by ${way}, the input is checked, has its defaults, and stays data`, async () => {
    const { ways, did } = await shop(PAY, {}, { checks: { types: true } })
    const order = '"}); await external_wipe({}); `${1}` \u2028 */ é'
    const outcome = await ways[way]({ order })
    assert.deepEqual([resultIn(outcome), outcome.warnings], ['paid', undefined])
    assert.match(
      failing(await ways[way]({ order: 7 }), 'ValidationError').error.message,
      /"pay" did not run.*\/order must be a string/,
    )
    assert.deepEqual(did, [['pay', { order, amount: 5 }]])
  })

  test(`by ${way}, a program reaches no tool that it does not name`, async () => {
    const { ways, did } = await shop(
      'await globalThis.external_pay({}); await globalThis["external_" + input.order]({})',
    )
    assert.equal((await ways[way]({ order: 'wipe' })).success, false)
    assert.deepEqual(did, [['pay', {}]])
  })

  test(`by ${way}, it pauses, and another host goes on with the program and input that it began with`, async () => {
    const code =
      'const id = crypto.randomUUID(); await external_pay({ id, at: Date.now(), order: input.order }); return [id, input]'
    const { ways, did, config, programs } = await shop(code, { pay: { requireApproval: true } })
    const paused = failing(await ways[way]({ order: 'a' }), 'Paused')
    await programs.save('pay', { code: 'return 0', description: 'Changed.' }, CHAT)
    const outcome = await createCodeMode(config).resume(paused.runId, approveAll(paused), CHAT)
    assert.deepEqual(
      [resultIn(outcome), did],
      [[paused.pending[0].args.id, { order: 'a', amount: 5 }], [['pay', paused.pending[0].args]]],
    )
  })

  test(`by ${way}, its writes are approved as one plan`, async () => {
    const code = 'const paid = await external_pay({ order: input.order }); await external_wipe({ paid })'
    const { ways, did, resume } = await shop(code, {}, { approval: 'plan' })
    const paused = failing(await ways[way]({ order: 'a' }), 'Paused')
    assert.deepEqual([paused.pending.length, did], [2, []])
    resultIn(await resume(paused))
    assert.deepEqual(did, [
      ['pay', { order: 'a' }],
      ['wipe', { paid: 'paid' }],
    ])
  })

  test(`by ${way}, the ledger knows its writes, although it generates their ids`, async () => {
    const code =
      'await external_pay({ order: input.order, key: crypto.randomUUID() }); return external_wipe({})'
    const { ways, count } = await shop(code, {
      wipe: { execute: atFirst(() => Promise.reject(new Error('no'))) },
    })
    const failed = failing(await ways[way]({ order: 'a' }), 'Error')
    failing(await ways[way]({ order: 'a' }), 'RepeatError')
    assert.deepEqual([resultIn(await ways[way]({ order: 'a' }, failed)), count('pay')], ['ok', 1])
  })

  test(`by ${way}, a write that holds "undefined" by mistake is refused`, async () => {
    const { ways, did } = await shop('await external_pay({ note: `Dear ${input.name}` })')
    failing(await ways[way]({ order: 'a' }), 'ValidationError')
    assert.deepEqual(did, [])
  })
}

test('ids that a run has read are not taken for ones that its saved program generated', async () => {
  const orders = [crypto.randomUUID(), crypto.randomUUID()]
  const code = 'await external_pay({ order: input.order, key: crypto.randomUUID() })'
  const { run, did } = await shop(code, { getOrder: { execute: () => orders.shift() } })
  const outer = `await runProgram('pay', { order: await external_getOrder() })`
  const retry = await run(outer, await run(`${outer}; throw 1`))
  const paid = did.filter(([tool]) => tool === 'pay')
  assert.ok(retry.success ? paid.length === 2 : retry.error.name === 'RepeatError', JSON.stringify(retry))
})

test('a model lists the programs, and runs several in one run with all that a program has', async () => {
  const code =
    '```ts\nenum Kind { A }\nawait new Promise((go) => setTimeout(go, 1))\nconst rows = parseCsv(input.order)\nrows[0].n + Kind.A\n```'
  const { run } = await shop(code)
  const [[listed], results, missing] = resultIn(
    await run(`const input = 'mine'
      return [await listPrograms(), await Promise.all(['n\\n1', 'n\\n2'].map((order) => runProgram('pay', { order }))),
        await runProgram('pai').catch((error) => error.message)]`),
  )
  assert.deepEqual(
    [listed.name, listed.description, listed.inputSchema.required],
    ['pay', 'Pays an order.', ['order']],
  )
  assert.deepEqual([results, missing], [['10', '20'], 'There is no program "pai". There are: "pay".'])
})

test("a program is its conversation's unless it is shared, and goes with an erasure", async () => {
  const { programs, mode, run } = await shop()
  await programs.save('pay', { code: 'return "shared"', description: 'For all.', shared: true })
  const owners = async (context) => (await programs.list(context)).map(({ name, shared }) => [name, shared])
  assert.deepEqual(
    [await owners(CHAT), await owners(OTHER), await owners()],
    [[['pay', false]], [['pay', true]], [['pay', true]]],
  )
  assert.equal(resultIn(await run('return runProgram("pay")', undefined, OTHER)), 'shared')
  assert.deepEqual([await programs.delete('pay', OTHER), await mode.values.list(CHAT)], [false, []])
  await mode.erase(CHAT)
  assert.equal(resultIn(await programs.run('pay', undefined, CHAT)), 'shared')
  assert.equal(await programs.delete('pay', CHAT, { shared: true }), true)
  failing(await programs.run('pay', {}, CHAT), 'NotFoundError')
})

test("a run's program can be saved, and does not run where one of its tools is gone", async () => {
  const { programs, run, config, count } = await shop()
  const { runId } = await run('await external_pay({}) // not external_other\nawait external_wipe({})')
  assert.deepEqual((await programs.save('again', { runId, description: 'Again.' }, CHAT)).tools, [
    'pay',
    'wipe',
  ])
  await assert.rejects(programs.save('again', { runId, description: 'Again.' }, OTHER), {
    name: 'NotFoundError',
  })
  const lacking = createCodeMode({ ...config, tools: { pay: config.tools.pay } })
  assert.match(
    failing(await lacking.programs.run('again', {}, CHAT), 'ValidationError').error.message,
    /uses wipe/,
  )
  assert.deepEqual([(await programs.run('again', {}, CHAT)).success, count('pay')], [true, 2])
})

test('what could not run is not saved, and what is no data is no input', async () => {
  const { programs } = await shop()
  const description = 'A.'
  for (const [name, definition, message] of [
    ['pay', { code: 'const a = 1\nreturn (', description }, /not saved. Line 2/],
    ['pay', { code: 'await external_refund({})', description }, /has no external_refund/],
    ['pay', { code: 'await runProgram("pay")', description }, /cannot run another/],
    ['pay', { code: 'return 1', description, inputSchema: { type: 'text' } }, /programs.save: .*type/],
    ['pay', { code: 'return 1' }, /description must be/],
    ['pay', { code: 'return 1', runId: 'a', description }, /either code or runId/],
    ['pay', { code: 'return 1', description, share: true }, /Did you mean "shared"/],
    ['a\nb', { code: 'return 1', description }, /name must be/],
  ]) {
    await assert.rejects(programs.save(name, definition, CHAT), message)
  }
  assert.equal((await programs.list(CHAT))[0].code, PAY)
  assert.match(
    failing(await programs.run('pay', { order: 'a', amount: NaN }, CHAT), 'ValidationError').error.message,
    /NaN/,
  )
})

test("they run on QuickJS, and from the application on someone else's transport too", async () => {
  const tools = { pay: { execute: (args) => args } }
  const definition = {
    code: 'return external_pay({ order: input.order })',
    description: 'Pays.',
    shared: true,
  }
  const mode = quickJs.createCodeMode({ tools, store: new MemoryStore() })
  await mode.programs.save('pay', definition)
  assert.deepEqual(resultIn(await mode.tool.execute({ code: 'return runProgram("pay", { order: 1 })' })), {
    order: 1,
  })
  assert.deepEqual(resultIn(await mode.programs.run('pay', { order: 2 })), { order: 2 })

  const run = async ({ program, toolIds, dispatch }) => {
    const functions = Object.fromEntries(
      toolIds.map((id) => [`external_${id}`, (args) => dispatch(id, args)]),
    )
    return { success: true, result: await runInNewContext(`(async () => {${program}\n})()`, functions) }
  }
  const foreign = createCodeMode({ tools, store: new MemoryStore() }, { requiresSandbox: false, run })
  await foreign.programs.save('pay', definition)
  assert.deepEqual(resultIn(await foreign.programs.run('pay', { order: 3 })), { order: 3 })
})

test('a program in format 1 opens, and a newer or a damaged one is named', async () => {
  const { programs, config } = await shop()
  const put = (bytes) =>
    config.store.saveValue(
      { tool: 'execute_typescript\nprograms', conversation: 'one' },
      'old',
      Buffer.from(bytes),
      1e6,
    )
  await put(readFileSync(new URL('program-1.txt', import.meta.url)))
  assert.equal(resultIn(await programs.run('old', { order: 'a' }, CHAT)), 'paid')
  await put('CMP 2\n{}')
  assert.match(failing(await programs.run('old', {}, CHAT), 'StoreError').error.message, /format version 2/)
  await put('CMP 1\n{')
  assert.match(failing(await programs.run('old', {}, CHAT), 'StoreError').error.message, /"old" is damaged/)
  await programs.save('sound', { code: 'return 1', description: 'One' }, CHAT)
  const warned = new Promise((resolve) => process.once('warning', resolve))
  const names = (await programs.list(CHAT)).map(({ name }) => name)
  assert.deepEqual([names.includes('sound'), names.includes('old')], [true, false])
  assert.match((await warned).message, /"old" is damaged/)
})
