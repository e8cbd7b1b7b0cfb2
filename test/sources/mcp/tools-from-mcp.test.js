import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { CancelledNotificationSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { createCodeMode } from 'codemode-isolate'
import { toolsFromMcp } from 'codemode-isolate/mcp'
import { connectTo, deferred, newClient, serverOf, text } from '../../support/mcp.js'

const named = (...names) => names.map((name) => ({ name }))

test('it follows pagination, and prefixes ids', async (t) => {
  const client = await connectTo(t, serverOf(named('a', 'b', 'c', 'd', 'e')))
  assert.deepEqual(Object.keys(await toolsFromMcp(client)), ['a', 'b', 'c', 'd', 'e'])
  for (const prefix of ['fs', 'fs_']) assert.equal((await toolsFromMcp(client, { prefix })).fs_e.id, 'fs_e')
})

test('a null cursor ends the list', async (t) => {
  const server = serverOf([])
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: named('a'), nextCursor: null }))
  assert.deepEqual(Object.keys(await toolsFromMcp(await connectTo(t, server))), ['a'])
})

test('an empty string is a cursor', async (t) => {
  const server = serverOf([])
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => ({
    tools: named(params.cursor === '' ? 'b' : 'a'),
    nextCursor: '',
  }))
  assert.deepEqual(Object.keys(await toolsFromMcp(await connectTo(t, server))), ['a', 'b'])
})

test('a tool that only a widget may call is left out', async (t) => {
  const seenBy = (name, ...visibility) => ({ name, _meta: { ui: { visibility } } })
  const server = serverOf([
    seenBy('both', 'app', 'model'),
    seenBy('widget', 'app'),
    { name: 'plain', _meta: { ui: {} } },
  ])
  assert.deepEqual(Object.keys(await toolsFromMcp(await connectTo(t, server))), ['both', 'plain'])
})

test('names in any script stay readable and distinct', async (t) => {
  const names = ['查询订单', '删除订单', 'größe', 'a-b', 'a_b']
  const server = serverOf(names.map((name) => ({ name, call: () => text(name) })))
  const { tool, instructions } = createCodeMode({ tools: await toolsFromMcp(await connectTo(t, server)) })
  const listed = ['查询订单', '删除订单', 'größe', 'a_b', 'a_b_2'].map((name) => `external_${name}`)
  assert.deepEqual(instructions.match(/(?<=declare function )[^(]+/g), listed)
  const code = `return [${listed.map((name) => `await ${name}()`)}]`
  assert.deepEqual((await tool.execute({ code })).result, names)
})

test('a list that never ends is an error', async (t) => {
  const server = serverOf([])
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [], nextCursor: 'again' }))
  await assert.rejects(toolsFromMcp(await connectTo(t, server)), /never ends/)
})

test('wrong arguments are named', async () => {
  await assert.rejects(toolsFromMcp({}), /the client must be a Client/)
  await assert.rejects(toolsFromMcp(newClient()), /not connected/)
  await assert.rejects(toolsFromMcp(newClient(), { prefx: 'a' }), /Did you mean "prefix"/)
})

test('a tool gives data, not the envelope', async (t) => {
  const { reply } = await toolsFromMcp(
    await connectTo(t, serverOf([{ name: 'reply', call: (result) => result }])),
  )
  const mixed = [...text('see').content, { type: 'image', data: 'AAAA', mimeType: 'image/png' }]
  assert.deepEqual(await reply.execute({ ...text('[1]'), structuredContent: { a: 1 } }), { a: 1 })
  assert.deepEqual(await reply.execute(text(' [1, {"a": 2}]\n')), [1, { a: 2 }])
  for (const kept of ['42', 'null', '"a"', '{ broken', ''])
    assert.equal(await reply.execute(text(kept)), kept)
  assert.equal(await reply.execute({ content: [...text('a').content, ...text('b').content] }), 'a\nb')
  assert.deepEqual(await reply.execute({ content: mixed }), { content: mixed })
  await assert.rejects(reply.execute({ ...text('no such row'), isError: true }), { message: 'no such row' })
})

test('an integer in a text reply is never rounded', async (t) => {
  const { reply } = await toolsFromMcp(
    await connectTo(t, serverOf([{ name: 'reply', call: ({ json }) => text(json) }])),
  )
  const json = String.raw`[1234567890123456789, -9007199254740993, 9007199254740991, 0.12345678901234567, 1e30,
    "a \" 1234567890123456789 \\", 1234567890123456789]`
  assert.deepEqual(await reply.execute({ json }), [
    '1234567890123456789',
    '-9007199254740993',
    9007199254740991,
    0.12345678901234566,
    1e30,
    'a " 1234567890123456789 \\',
    '1234567890123456789',
  ])
  assert.equal(await reply.execute({ json: '{1234567890123456789: 1}' }), '{1234567890123456789: 1}')
})

test('writes take turns per server, and reads do not wait', async (t) => {
  const peaks = { write: 0, read: 0 }
  const running = { write: 0, read: 0 }
  const bothReads = deferred()
  const counted = (kind, wait) => async () => {
    peaks[kind] = Math.max(peaks[kind], ++running[kind])
    if (running.read === 2) bothReads.resolve()
    await wait()
    running[kind]--
    return text('')
  }
  const server = serverOf([
    { name: 'put', call: counted('write', tick) },
    { name: 'drop', call: counted('write', tick) },
    { name: 'get', annotations: { readOnlyHint: true }, call: counted('read', () => bothReads.promise) },
  ])
  const tools = await toolsFromMcp(await connectTo(t, server))
  const others = await toolsFromMcp(await connectTo(t, serverOf(named('put'))))
  assert.notEqual(others.put.serial, tools.put.serial)

  const { tool, instructions } = createCodeMode({ tools })
  const code =
    'await Promise.all([external_put(), external_drop(), external_put(), external_get(), external_get()])'
  assert.equal((await tool.execute({ code })).error, undefined)
  assert.deepEqual(peaks, { write: 1, read: 2 })
  assert.match(instructions, /structuredContent/)
})

test('an abort cancels the pending request, and only that', async (t) => {
  const started = deferred()
  const server = serverOf([
    { name: 'quick', call: () => text('') },
    { name: 'stuck', call: (_, { requestId }) => (started.resolve(requestId), new Promise(() => {})) },
  ])
  const cancelled = []
  server.setNotificationHandler(CancelledNotificationSchema, ({ params }) => cancelled.push(params.requestId))
  const { quick, stuck } = await toolsFromMcp(await connectTo(t, server))
  const controller = new AbortController()
  await quick.execute({}, { abortSignal: controller.signal })
  const call = stuck.execute({}, { abortSignal: controller.signal })
  const requestId = await started.promise
  controller.abort()
  await assert.rejects(call, /abort/i)
  await tick()
  assert.deepEqual(cancelled, [requestId])
})

test("a call outlasts the SDK's default timeout", async (t) => {
  const reply = deferred()
  const { slow } = await toolsFromMcp(
    await connectTo(t, serverOf([{ name: 'slow', call: () => reply.promise }])),
  )
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const call = slow.execute()
  t.mock.timers.tick(600_000)
  reply.resolve(text('done'))
  assert.equal(await call, 'done')
})

test('a tool that runs only as a task is called as one', async (t) => {
  const taskStore = new InMemoryTaskStore()
  t.after(() => taskStore.cleanup())
  const capabilities = { tasks: { requests: { tools: { call: {} } } } }
  const server = new McpServer({ name: 'test', version: '1' }, { capabilities, taskStore })
  const createTask = async (extra) => {
    const task = await extra.taskStore.createTask({ pollInterval: 1 })
    await extra.taskStore.storeTaskResult(task.taskId, 'completed', text('researched'))
    return { task }
  }
  server.experimental.tasks.registerToolTask(
    'research',
    { execution: { taskSupport: 'required' } },
    { createTask },
  )
  const { research } = await toolsFromMcp(await connectTo(t, server))
  assert.equal(await research.execute(), 'researched')
})

test('each onChange gets every page of the new list, and the snapshot stays', async (t) => {
  const listed = named('a')
  const server = serverOf(listed)
  const client = await connectTo(t, server)
  const [first, second] = [deferred(), deferred()]
  const snapshot = await toolsFromMcp(client, { onChange: first.resolve })
  await toolsFromMcp(client, { prefix: 'p', onChange: second.resolve })
  listed.push(...named('b', 'c'))
  await server.sendToolListChanged()
  assert.deepEqual(Object.keys(await first.promise), ['a', 'b', 'c'])
  assert.deepEqual(Object.keys(await second.promise), ['p_a', 'p_b', 'p_c'])
  assert.deepEqual(Object.keys(snapshot), ['a'])
})

test('a server that goes away is named as the cause', async (t) => {
  const server = serverOf([{ name: 'quit', call: () => server.close() }])
  const { quit } = await toolsFromMcp(await connectTo(t, server))
  await assert.rejects(quit.execute(), {
    message: /stopped during the call, which may have taken effect/,
    unknownOutcome: true,
  })
  await assert.rejects(quit.execute(), /quit was not called/)
})

test("the server's hints and its own name for a tool say whether it writes, whatever the prefix", async (t) => {
  const tools = [
    { name: 'get_page' },
    { name: 'rebuild', annotations: { readOnlyHint: true } },
    { name: 'get_ticket', annotations: { readOnlyHint: false } },
    { name: 'get_next', annotations: { destructiveHint: true } },
    { name: 'documents' },
  ]
  const client = await connectTo(t, serverOf(tools.map((tool) => ({ ...tool, call: () => text('ok') }))))
  const { tool } = createCodeMode({ tools: await toolsFromMcp(client, { prefix: 'search' }) })
  const calls = tools.map(({ name }) => `await external_search_${name}()`)
  const { writes } = await tool.execute({ code: `${calls.join('\n')}\nthrow new Error('late')` })
  assert.deepEqual(
    writes.map(({ tool }) => tool),
    ['search_get_ticket', 'search_get_next', 'search_documents'],
  )
})
