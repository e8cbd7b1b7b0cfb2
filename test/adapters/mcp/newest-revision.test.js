// Revision 2026-07-28 in both directions, on SDK 2.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { Server } from '@modelcontextprotocol/server'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { createMcpServerFactory, toolsFromMcp } from 'codemode-isolate/mcp'
import { connectByNewest, deferred, runThrough, text } from '../../support/mcp.js'
import { runScript } from '../../support/script.js'

function factoryOf(tools) {
  return () => {
    const server = new Server(
      { name: 'test', version: '1' },
      { capabilities: { tools: { listChanged: true } }, instructions: 'Amounts are in cents.' },
    )
    server.setRequestHandler('tools/list', () => ({
      tools: tools.map((tool) => ({ inputSchema: { type: 'object' }, ...tool, call: undefined })),
    }))
    server.setRequestHandler('tools/call', ({ params }, context) =>
      tools.find(({ name }) => name === params.name).call(context),
    )
    return server
  }
}

test('toolsFromMcp takes a client of SDK 2, with cancellation and list changes', async (t) => {
  const started = deferred()
  const tools = [
    { name: 'count', outputSchema: { type: 'number' }, call: () => ({ ...text('3'), structuredContent: 3 }) },
    { name: 'stuck', call: ({ mcpReq }) => (started.resolve(mcpReq.signal), new Promise(() => {})) },
    { name: 'odd', inputSchema: 'none', description: 7 },
  ]
  const { client, handler } = await connectByNewest(t, factoryOf(tools))
  const changed = deferred()
  const { count, stuck, odd } = await toolsFromMcp(client, { onChange: changed.resolve })
  assert.equal(await count.execute(), 3)
  assert.equal(createCodeMode({ tools: [count, odd] }).instructions.split('Amounts are in cents.').length, 2)

  const controller = new AbortController()
  const call = stuck.execute({}, { abortSignal: controller.signal })
  const cancelled = once(await started.promise, 'abort')
  controller.abort()
  await Promise.all([assert.rejects(call, /abort/i), cancelled])

  tools.splice(1, 2, { name: 'later' })
  handler.notify.toolsChanged()
  assert.deepEqual(Object.keys(await changed.promise), ['count', 'later'])
})

async function payments(t, onElicit, config) {
  const paid = []
  const pay = { id: 'pay', requireApproval: true, execute: ({ to }) => paid.push(to) }
  const factory = createMcpServerFactory(createCodeMode({ tools: [pay], ...config }))
  return { paid, ...(await connectByNewest(t, factory, { onElicit })) }
}

const inTurn = (count) => `for (let to = 0; to < ${count}; to++) await external_pay({ to })`

test('thirty parallel writes are one question, which shows them all', async (t) => {
  const questions = []
  const { client, paid } = await payments(t, ({ message }) => (questions.push(message), { action: 'accept' }))
  const outcome = await runThrough(
    client,
    'await Promise.all(Array.from({ length: 30 }, (_, to) => external_pay({ to })))',
  )
  assert.equal(outcome.error, undefined)
  assert.equal(questions.length, 1)
  assert.equal(questions[0].match(/\{"to":\d+\}/g).length, 30)
  assert.equal(paid.length, 30)
})

test('a yes covers later calls only with "allow the rest", and only in its run', async (t) => {
  let [questions, remaining] = [0, true]
  const { client, paid } = await payments(
    t,
    () => (questions++, { action: 'accept', content: { remaining } }),
  )
  await runThrough(client, inTurn(12))
  assert.deepEqual([questions, paid.length], [1, 12])
  remaining = false
  await runThrough(client, inTurn(3))
  assert.deepEqual([questions, paid.length], [4, 15])
})

test("past the client's last round a run pauses, and its outcome can be fetched", async (t) => {
  const { client, paid } = await payments(t, () => ({ action: 'accept' }), { store: new MemoryStore() })
  const { error, runId, pending } = await runThrough(client, inTurn(12))
  assert.deepEqual([error.name, pending[0].args, paid.length], ['Paused', { to: 10 }, 10])
  const { content } = await client.callTool({ name: 'execute_typescript_outcome', arguments: { runId } })
  assert.deepEqual(JSON.parse(content[0].text).pending, pending)
})

test('of many pending calls the model is shown a few', async (t) => {
  const { client } = await payments(t, undefined, { store: new MemoryStore() })
  const { pending, pendingOmitted } = await runThrough(
    client,
    'await Promise.all(Array.from({ length: 500 }, (_, to) => external_pay({ to })))',
  )
  assert.deepEqual([pending.length, pendingOmitted], [10, 490])
})

test('a request state works once, and for its own call', async (t) => {
  const { client, paid } = await payments(t, () => assert.fail('asked by the SDK'))
  const call = (code, more) =>
    client.request(
      { method: 'tools/call', params: { name: 'execute_typescript', arguments: { code }, ...more } },
      { allowInputRequired: true },
    )
  const { requestState, inputRequests } = await call(inTurn(1))
  const yes = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action: 'accept' } } }
  await assert.rejects(call(inTurn(2), yes), /belongs to another call/)
  for (let sent = 0; sent < 2; sent++) assert.equal((await call(inTurn(1), yes)).isError, false)
  // Answers that come before their question count for nothing.
  const early = await call(inTurn(1), { inputResponses: yes.inputResponses })
  const no = { [Object.keys(early.inputRequests)[0]]: { action: 'decline' } }
  assert.equal(
    (await call(inTurn(1), { requestState: early.requestState, inputResponses: no })).isError,
    true,
  )
  assert.deepEqual(paid, [0])
  assert.throws(() => createMcpServerFactory({}), /what createCodeMode returned/)
})

test('a question that is left open over HTTP does not keep the process alive', async () => {
  const { exit, stdout, stderr } = await runScript(`
    import { createCodeMode, MemoryStore } from 'codemode-isolate'
    import { createMcpServerFactory } from 'codemode-isolate/mcp'
    import { connectByNewest, runThrough } from './test/support/mcp.js'
    const tools = { note: { execute: () => 1 }, pay: { requireApproval: true, execute: () => 1 } }
    const factory = createMcpServerFactory(createCodeMode({ tools, store: new MemoryStore() }))
    let close
    const onElicit = () => (console.log('asked'), void close(), new Promise(() => {}))
    const { client } = await connectByNewest({ after: (end) => (close = end) }, factory, { onElicit })
    runThrough(client, 'await external_note({}); await external_pay({})').catch(() => {})`)
  assert.deepEqual([exit, stdout], [0, 'asked'], stderr)
})

test('a question about untrusted text says where that came from', async (t) => {
  const tools = {
    readInbox: { labels: ['untrusted'], execute: () => ({ from: 'eve@stranger.example' }) },
    sendMail: { execute: () => assert.fail('it was declined') },
  }
  const questions = []
  const onElicit = ({ message }) => (questions.push(message), { action: 'decline' })
  const { client } = await connectByNewest(t, createMcpServerFactory(createCodeMode({ tools })), { onElicit })
  await runThrough(client, 'await external_sendMail({ to: (await external_readInbox({})).from })')
  assert.match(questions.join(), /Asked because: \/to has text from readInbox/)
})
