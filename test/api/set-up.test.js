import assert from 'node:assert/strict'
import { test } from 'node:test'
import {
  createCodeMode,
  createCodeModeInstructions,
  createCodeModeTool,
  createCodeModeTypes,
  createTool,
  sanitizeToolId,
} from 'codemode-isolate'
import { z } from 'zod'
import { failureOf, resultOf } from '../support/code-mode.js'

const execute = () => 1
const cyclic = { type: 'object' }
cyclic.properties = { self: cyclic }
const opaque = { '~standard': { version: 1, vendor: 'acme', validate: (value) => ({ value }) } }

const WRONG_CONFIGS = [
  [undefined, /the config must be an object/],
  [{}, /tools must be a record or an array/],
  [{ tools: {}, timeOut: 5 }, /"timeOut". Did you mean "timeout"/],
  [{ tools: {}, maxCalls: 5 }, /Did you mean "limits.maxCalls"/],
  [{ tools: {}, transport: {} }, /second argument/],
  [{ tools: {}, timeout: '5s' }, /timeout must be .* got "5s"/],
  [{ tools: {}, timeout: 0 }, /timeout must be/],
  [{ tools: {}, timeout: NaN }, /timeout must be/],
  [{ tools: {}, id: '' }, /id must be/],
  [{ tools: {}, discovery: 'serach' }, /discovery must be "inline" or "search"/],
  [{ tools: {}, limits: { maxCall: 1 } }, /limits: unknown option "maxCall". Did you mean "maxCalls"/],
  [{ tools: {}, limits: { maxConcurrentCalls: 0 } }, /limits.maxConcurrentCalls must be/],
  [{ tools: {}, limits: { maxDepth: 5000 } }, /limits.maxDepth must be an integer from 1 to 1000/],
  [{ tools: {}, onApproval: true }, /onApproval must be a function/],
  [{ tools: {}, telemetry: { recordArgs: true } }, /telemetry: unknown option "recordArgs"/],
  [{ tools: {}, sandbox: 'local' }, /sandbox must be/],
  [{ tools: Promise.resolve([]) }, /tools is a promise/],
  [{ tools: new Map([['a', { execute }]]) }, /tools must be a record or an array/],
  [{ tools: { id: 'a', execute } }, /single tool/],
  [{ tools: { a: undefined } }, /tools.a must be a tool/],
  [{ tools: [{ execute }] }, /tools\[0\] has no id or name/],
  [{ tools: { 'a-b': { execute }, 'a.b': { execute } } }, /"a-b" .* and "a.b" .* external_a_b/],
  [{ tools: { a: { id: 'same', execute }, b: { name: 'same', execute } } }, /tools.a.*tools.b/],
  [{ tools: { a: { description: 'runs elsewhere' } } }, /Tool "a" cannot be called/],
  [
    { tools: { a: { execute, requiresApproval: true } } },
    /"requiresApproval". Did you mean "requireApproval"/,
  ],
  [{ tools: { a: { execute, input_schema: {} } } }, /Did you mean "inputSchema"/],
  [{ tools: { a: { execute, needsApproval: 'yes' } } }, /Tool "a": needsApproval must be/],
  [{ tools: { a: { execute, serial: 1 } } }, /Tool "a": serial must be/],
  [{ tools: { a: { execute, inputSchema: 'object' } } }, /Tool "a" has a broken input schema/],
  [{ tools: { a: { execute, inputSchema: cyclic } } }, /Tool "a" .*circular/],
  [{ tools: { a: { execute, inputSchema: { name: z.string() } } } }, /Tool "a" .*"name".*z.object/],
  [{ tools: { a: { execute, inputSchema: opaque } } }, /Tool "a" .*acme schema cannot be shown/],
  [{ tools: { odd: { execute, inputSchema: { type: 'strng' } } } }, /odd.*strng/],
  [{ tools: { odd: { execute, outputSchema: { $ref: '#/$defs/gone' } } } }, /odd.*gone/],
]

test('a wrong config throws at set-up and names the culprit', () => {
  for (const create of [
    createCodeMode,
    createCodeModeTool,
    createCodeModeInstructions,
    createCodeModeTypes,
  ]) {
    for (const [config, message] of WRONG_CONFIGS) assert.throws(() => create(config), message)
    assert.throws(() => create({ tools: {} }, class Transport {}), /the transport must be/)
  }
})

test("a tool's id is its id, else its name, else its key", async () => {
  const tools = { a: { id: 'by-id', name: 'x', execute }, b: { name: '2name', execute }, byKey: { execute } }
  const code = 'return [await external_by_id(), await external__2name(), await external_byKey()]'
  assert.deepEqual(await resultOf({ tools }, code), [1, 1, 1])
  assert.equal(sanitizeToolId('2 a.b$'), '_2_a_b$')
})

test('the catalog does not change after set-up', async () => {
  const inputSchema = { type: 'object', properties: { before: { type: 'number' } } }
  const tools = [{ id: 'a', description: 'Old words', inputSchema, execute }]
  const limits = { maxCalls: 5 }
  const codeMode = createCodeMode({ tools, limits })
  Object.assign(tools[0], { description: 'New words', execute: () => 2, requireApproval: true })
  inputSchema.properties = { after: { type: 'string' } }
  tools.push({ id: 'late', execute })
  limits.maxCalls = 0
  assert.match(codeMode.instructions, /Old words[^]*before/)
  assert.doesNotMatch(codeMode.instructions, /New words|after\?|external_late/)
  assert.equal((await codeMode.tool.execute({ code: 'return external_a({ after: 1 })' })).result, 1)
})

test('each code tool reaches only its own tools, and its instructions use its id', async () => {
  const sales = { id: 'sales_code', tools: { sell: { execute } } }
  createCodeMode({ id: 'stock_code', tools: { count: { execute } } })
  assert.match(createCodeModeInstructions(sales), /sales_code/)
  assert.doesNotMatch(createCodeModeInstructions(sales), /execute_typescript|external_count/)
  assert.match((await failureOf(sales, 'return external_count()')).message, /external_count/)
})

test('execute resolves for input that holds no program', async () => {
  const tool = createCodeModeTool({ tools: {} })
  for (const input of [undefined, null, 'return 1', {}, { code: 5 }]) {
    const { success, error } = await tool.execute(input)
    assert.deepEqual([success, error.name], [false, 'ValidationError'])
    assert.match(error.message, /code/)
  }
})

test('search discovery gives a search tool, and the same search to the program', async () => {
  const tools = { sendMail: { description: 'Send an email', execute }, listFiles: { execute } }
  assert.equal('searchTool' in createCodeMode({ tools }), false)
  const { tool, searchTool } = createCodeMode({ id: 'run', tools, discovery: 'search' })
  assert.equal(searchTool.id, 'run_search')
  const found = await searchTool.execute({ query: 'email', limit: 1 })
  assert.equal(found[0].name, 'external_sendMail')
  assert.deepEqual((await tool.execute({ code: 'return searchTools("email", { limit: 1 })' })).result, found)
  await assert.rejects(searchTool.execute({ query: 5 }), /run_search: \/query/)
})

test('createTool checks its options', () => {
  assert.throws(() => createTool({ execute }), /id must be/)
  assert.throws(() => createTool({ id: 'a' }), /createTool\("a"\): execute must be a function/)
  assert.throws(() => createTool({ id: 'a', execute, inputschema: {} }), /Did you mean "inputSchema"/)
})

test('a tool from createTool validates when it is called directly', async () => {
  const number = { type: 'object', properties: { n: { type: 'number', maximum: 5 } } }
  for (const schema of [number, z.object({ n: z.number().max(5) })]) {
    const tool = createTool({
      id: 'add',
      inputSchema: schema,
      outputSchema: schema,
      execute: ({ n }) => ({ n: n + 1 }),
    })
    assert.deepEqual(await tool.execute({ n: 1 }), { n: 2 })
    await assert.rejects(tool.execute({ n: 9 }), { name: 'ValidationError', message: /^add: \/n .*5, got 9/ })
    await assert.rejects(tool.execute({ n: 5 }), { name: 'ValidationError', message: /output schema: \/n/ })
  }
})

test('a tool made from a spread of another transforms once', async () => {
  const first = createTool({
    id: 'first',
    inputSchema: z.number().transform((n) => n * 2),
    execute: (n) => n,
  })
  const tools = [{ ...first, id: 'copy' }, createTool({ ...first, id: 'remade' })]
  assert.deepEqual(
    await resultOf({ tools }, 'return [await external_copy(1), await external_remade(1)]'),
    [2, 2],
  )
})

test('a tool that is called directly gets a new callId, or the one that it is given', async () => {
  const pay = createTool({ id: 'pay', execute: (_, context) => context.codeMode.callId })
  const [first, second] = [await pay.execute(), await pay.execute({}, { user: 'ada' })]
  assert.match(first, /^\S+$/)
  assert.notEqual(first, second)
  assert.equal(await pay.execute({}, { codeMode: { runId: 'r', callId: 'c' } }), 'c')
})

test('a tool that lets a direct call fail counts as having run', async () => {
  const inner = createTool({ id: 'inner', inputSchema: z.string(), execute })
  const failure = await failureOf(
    { tools: { outer: { execute: () => inner.execute(1) } } },
    'await external_outer()',
  )
  assert.deepEqual(failure.statuses, ['error'])
})

test("someone else's transport gets Mastra's contract, and its calls are still checked", async () => {
  const tools = { echo: { inputSchema: z.object({ n: z.number().default(3) }), execute: (input) => input } }
  const transport = {
    requiresSandbox: false,
    async run({ dispatch, toolIds }) {
      const refused = await dispatch('echo', { n: 'x' }).catch((error) => error.name)
      return { success: true, result: [toolIds, await dispatch('echo', {}), refused] }
    },
  }
  const outcome = await createCodeModeTool({ tools }, transport).execute({ code: '' })
  assert.deepEqual(outcome.result, [['echo'], { n: 3 }, 'ValidationError'])
})

test("a transport that needs a sandbox gets the config's, else the workspace's", async () => {
  const transport = { run: async ({ sandbox }) => ({ success: true, result: sandbox.name }) }
  const context = {
    requestContext: 'shared',
    workspace: { resolveSandbox: async (given) => ({ name: given.requestContext }) },
  }
  const run = (sandbox, given) =>
    createCodeModeTool({ tools: {}, sandbox }, transport).execute({ code: '' }, given)
  assert.equal((await run({ name: 'own' }, context)).result, 'own')
  assert.equal((await run(undefined, context)).result, 'shared')
  await assert.rejects(run(undefined, {}), /requires a sandbox/)
  const untouched = { workspace: { resolveSandbox: () => assert.fail('The default transport needs none') } }
  assert.equal(await resultOf({ tools: {} }, 'return 1', untouched), 1)
})

test('ids in another script keep their letters where their ASCII names would clash', async () => {
  const tools = ['查询订单', '删除订单', 'größe'].map((id) => ({ id, execute: () => id }))
  const code = 'return [await external_查询订单(), await external_删除订单(), await external_gr__e()]'
  const { result } = await createCodeMode({ tools }).tool.execute({ code })
  assert.deepEqual(result, ['查询订单', '删除订单', 'größe'])
})
