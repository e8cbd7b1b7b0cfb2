import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'

async function shapeOf(...replies) {
  const get = { readOnly: true, execute: ({ n }) => replies[n] }
  const code = `for (let n = 0; n < ${replies.length}; n++) await external_get({ n }); throw 1`
  return (await createCodeMode({ tools: { get } }).tool.execute({ code })).shapes.external_get
}

test('a shape joins all replies, and holds no value', async () => {
  const shape = await shapeOf([{ id: 1, tags: ['a'], 'Due date': null }], [], [{ id: 'x', tags: [] }])
  assert.equal(shape, "{ id: string | number; tags: string[]; 'Due date'?: null }[]")
})

test('keys that are data become an index signature', async () => {
  for (const keys of [
    ['ada@shop.example'],
    ['2025-01-01'],
    ['cus_9f8e7d6c'],
    ['17'],
    ['src/a.c'],
    ['alice', 'bob'],
  ]) {
    const reply = Object.fromEntries(keys.map((key) => [key, { total: 1 }]))
    assert.equal(await shapeOf(reply), '{ [key: string]: { total: number } }', String(keys))
  }
})

test('the shapes of an outcome stay within 2 KiB', async () => {
  const wide = (value) =>
    Object.fromEntries(Array.from({ length: 90 }, (_, n) => [`field${n}Name`, n % 2 ? value : n]))
  const tools = Array.from({ length: 30 }, (_, n) => ({
    id: `t${n}`,
    readOnly: true,
    execute: () => wide(wide('')),
  }))
  const code = `${tools.map(({ id }) => `await external_${id}()`).join('\n')}\nthrow 1`
  const { shapes } = await createCodeMode({ tools }).tool.execute({ code })
  assert.ok(Object.keys(shapes).length > 0 && JSON.stringify(shapes).length <= 2048)
})

const PRIVATE = {
  total: 42,
  email: 'ada@shop.example',
  zanzibarMerger: true,
  owners: { lovelace: 1 },
  members: { admin: { role: 'x' }, guest: { role: 'y' } },
  days: { '2025-01-01': 7, 'Ada Lovelace': 8 },
}
const tools = { report: { readOnly: true, execute: ({ isEmpty }) => (isEmpty ? {} : PRIVATE) } }

function open(config) {
  const mode = createCodeMode({ tools, discovery: 'search', conversation: ({ chat }) => chat, ...config })
  const run = async (code, chat) => (await mode.tool.execute({ code }, { chat })).result
  return {
    mode,
    run,
    learn: (chat) => run('await external_report(); return 1', chat),
    describe: (chat) => run("return (await describeTools('report'))[0].signature", chat),
  }
}

test('with a store a shape lasts, in its conversation alone, and among none of its values', async () => {
  const store = new MemoryStore()
  await open({ store }).learn('a')
  const { mode, run, describe } = open({ store })
  await run('await external_report({ isEmpty: true }); return 1', 'a')
  assert.match(await describe('a'), /observed.*total: number.*zanzibarMerger/)
  assert.match((await mode.searchTool.execute({ query: 'report' }, { chat: 'a' }))[0].signature, /observed/)
  assert.doesNotMatch(await describe('b'), /observed/)
  assert.doesNotMatch((await mode.searchTool.execute({ query: 'report' }))[0].signature, /observed/)
  assert.deepEqual(await run('return listValues()', 'a'), [])
  assert.doesNotMatch(mode.instructions, /observed/)
})

test('what others can see has no value, and no key that may be data', async () => {
  for (const [config, learner, other] of [
    [{ learnShapes: 'shared', store: new MemoryStore() }, 'a', 'b'],
    [{ conversation: undefined }, undefined, undefined],
  ]) {
    const { learn, describe } = open(config)
    await learn(learner)
    const seen = await describe(other)
    assert.match(seen, /total: number; email: string/)
    assert.doesNotMatch(seen, /42|ada|zanzibar|lovelace|admin|guest|2025/i)
  }
})

test('nothing is learned when that is turned off, and a store that is down costs no run', async () => {
  const off = open({ learnShapes: false })
  await off.learn('a')
  assert.doesNotMatch(await off.describe('a'), /observed/)
  const down = () => Promise.reject(new Error('down'))
  const { learn, describe } = open({
    store: Object.assign(new MemoryStore(), { saveValue: down, loadValue: down }),
  })
  assert.equal(await learn('a'), 1)
  assert.match(await describe('b'), /declare function external_report/)
})

test("on someone else's transport the checks work too", async () => {
  const AsyncFunction = (async () => {}).constructor
  const run = async ({ program, dispatch }) => ({
    success: true,
    result: await new AsyncFunction('external_report', program)((args) => dispatch('report', args)),
  })
  const { tool } = createCodeMode({ tools }, { requiresSandbox: false, run })
  const { warnings, shapes } = await tool.execute({ code: 'return (await external_report()).totals' })
  assert.match(warnings[0], /Did you mean `total`/)
  assert.match(shapes.external_report, /total: number/)
})

test('a wrong option is named', () => {
  assert.throws(
    () => open({ checks: { field: true } }),
    /checks: unknown option "field". Did you mean "fields"/,
  )
  assert.throws(() => open({ checks: { unknownArguments: true } }), /checks\.unknownArguments must be "warn"/)
  assert.throws(() => open({ learnShapes: 'all' }), /learnShapes must be/)
})
