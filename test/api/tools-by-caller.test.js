// `tools` as a function of the context.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, createCodeModeTypes, MemoryStore, ProcessCodeModeTransport } from 'codemode-isolate'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { connectByNewest, runThrough } from '../support/mcp.js'

const toolsOf = async ({ tenant, isAdmin }) => ({
  whoAmI: { readOnly: true, execute: () => tenant },
  ...(isAdmin && {
    refund: { description: 'Pays back.', requireApproval: true, execute: () => `${tenant} paid` },
  }),
})
const [ADMIN, GUEST] = [{ tenant: 'acme', isAdmin: true }, { tenant: 'globex' }]

test('a caller can call, read of and find only their own tools', async () => {
  const { tool, instructionsFor } = createCodeMode({ tools: toolsOf })
  const code = 'return [await external_whoAmI(), await external_whoAmI()]'
  const outcomes = await Promise.all(
    [ADMIN, { context: GUEST }].map((context) => tool.execute({ code }, context)),
  )
  assert.deepEqual(
    outcomes.map(({ result }) => result),
    [
      ['acme', 'acme'],
      ['globex', 'globex'],
    ],
  )
  assert.equal(
    (await tool.execute({ code: 'return external_refund()' }, GUEST)).error.name,
    'NotAllowedError',
  )
  assert.match(await instructionsFor({ requestContext: new Map(Object.entries(ADMIN)) }), /external_refund/)
  assert.doesNotMatch(await instructionsFor(GUEST), /refund/)

  const searching = createCodeMode({ tools: toolsOf, discovery: 'search' })
  for (const [context, names] of [
    [ADMIN, ['external_refund']],
    [GUEST, []],
  ]) {
    const inside = await searching.tool.execute({ code: 'return searchTools("refund")' }, context)
    for (const found of [inside.result, await searching.searchTool.execute({ query: 'refund' }, context)])
      assert.deepEqual(
        found.map(({ name }) => name),
        names,
      )
  }
})

test('a tool that is taken out of the same record is gone', async () => {
  const tools = { first: { execute: () => 1 }, second: { execute: () => 2 } }
  const { tool } = createCodeMode({ tools: () => tools })
  assert.equal((await tool.execute({ code: 'return external_first()' })).result, 1)
  delete tools.first
  assert.equal((await tool.execute({ code: 'return external_first()' })).error.name, 'NotAllowedError')
})

test('a resume has the tools of its context, and waits while one is missing', async () => {
  const mode = createCodeMode({
    tools: toolsOf,
    store: new MemoryStore(),
    conversation: ({ tenant }) => tenant,
  })
  const { runId, pending } = await mode.tool.execute({ code: 'return external_refund()' }, ADMIN)
  const yes = { [pending[0].callId]: true }
  assert.equal((await mode.resume(runId, yes, { tenant: 'acme' })).error.name, 'ReplayError')
  assert.equal((await mode.resume(runId, yes, ADMIN)).result, 'acme paid')
})

test('a thousand tenants with the same schemas share one catalog', async (t) => {
  const transport = new ProcessCodeModeTransport()
  t.after(() => transport.close())
  const carry = t.mock.method(
    transport,
    'carry',
    (run) => (run.fail({ name: 'Seen', message: '' }), run.outcome),
  )
  const { tool } = createCodeMode({ tools: toolsOf }, transport)
  for (let tenant = 0; tenant < 1000; tenant++) await tool.execute({ code: '' }, { tenant })
  await tool.execute({ code: '' }, ADMIN)
  assert.equal(new Set(carry.mock.calls.map(({ arguments: [run] }) => run.plan.catalog)).size, 2)
})

test('a tool that is made anew for each call keeps its limit across them', async () => {
  for (const limit of [{ concurrency: 1 }, { serial: true }]) {
    let [active, most] = [0, 0]
    const execute = async () => ((most = Math.max(most, ++active)), await sleep(30), active--)
    const { tool } = createCodeMode({ tools: () => ({ pay: { ...limit, execute } }) })
    const outcomes = await Promise.all(
      [1, 2, 3].map(() => tool.execute({ code: 'return external_pay()' }, {})),
    )
    assert.deepEqual([outcomes.every(({ success }) => success), most], [true, 1])
  }
})

test('a function that fails, hangs or gives no tools runs nothing, and the cause is named', async () => {
  const run = (tools, context) =>
    createCodeMode({ tools, timeout: 50 }).tool.execute({ code: 'return 1' }, context)
  await assert.rejects(
    run(() => Promise.reject(new Error('No such tenant'))),
    /No such tenant/,
  )
  await assert.rejects(
    run(() => undefined),
    /the `tools` function: tools must be a record/,
  )
  await assert.rejects(
    run(() => new Promise(() => {})),
    /the `tools` function took more than 50 ms/,
  )
  const mode = createCodeMode({ tools: toolsOf })
  assert.throws(() => mode.instructions, /instructionsFor\(context\)/)
  assert.throws(() => createCodeModeTypes({ tools: toolsOf }), /depends on the caller/)
  assert.equal({ ...mode }.tool, mode.tool)
})

test('an MCP client is shown its own tools', async (t) => {
  const factory = createMcpServerFactory(createCodeMode({ tools: toolsOf }))
  for (const extra of [ADMIN, GUEST]) {
    const authInfo = { token: extra.tenant, clientId: 'app', scopes: [], extra }
    const { client } = await connectByNewest(t, factory, { authInfo })
    assert.equal(/refund/.test((await client.listTools()).tools[0].description), extra === ADMIN)
    assert.equal((await runThrough(client, 'return external_whoAmI()')).result, extra.tenant)
  }
})

test('a key of toolApproval that names no tool is refused', () => {
  const open = (toolApproval) =>
    createCodeMode({ tools: { pay: { id: 'refund', execute() {} } }, toolApproval })
  assert.throws(
    () => open({ refnd: 'user-approval' }),
    /toolApproval: unknown tool "refnd". Did you mean "refund"/,
  )
  for (const key of ['pay', 'refund', 'execute_typescript'])
    assert.equal(
      /approval/i.test(open({ [key]: 'user-approval' }).instructions),
      key !== 'execute_typescript',
    )
})
