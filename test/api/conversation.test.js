// One context under every framework, and a `conversation` that fails closed.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'

const SHAPES = {
  'a bare call': (fields) => fields,
  Mastra: (fields) => ({ requestContext: new Map(Object.entries(fields)) }),
  'AI SDK 7, OpenAI Agents and TanStack AI': (context) => ({ context }),
  'AI SDK 6': (fields) => ({ experimental_context: fields }),
  LangGraph: (configurable) => ({ configurable }),
}
const conversation = ({ tenantId, chatId }) => [tenantId, chatId]

for (const [name, shaped] of Object.entries(SHAPES))
  test(`the application's fields reach conversation, tools and hooks: ${name}`, async () => {
    const seen = []
    const mode = createCodeMode({
      tools: { pay: { requireApproval: true, execute: (_input, { tenantId }) => seen.push(tenantId) } },
      store: new MemoryStore(),
      conversation,
      onTrace: (_trace, { tenantId }) => seen.push(tenantId),
    })
    const [acme, globex] = ['acme', 'globex'].map((tenantId) => shaped({ tenantId, chatId: 7 }))
    const code = `await saveValue('report', 1); await external_pay({})`
    const { runId, pending } = await mode.tool.execute({ code }, acme)
    assert.equal((await mode.resume(runId, { [pending[0].callId]: true }, acme)).success, true)
    assert.deepEqual(seen, ['acme', 'acme', 'acme'])
    assert.equal((await mode.runs.get(runId, acme)).conversation, JSON.stringify(['acme', 7]))
    assert.equal(await mode.values.get('report', acme), 1)
    assert.equal(await mode.values.get('report', globex), undefined)
  })

test("the application's fields cannot pose as the framework's or ours", async () => {
  let seen
  const mode = createCodeMode({
    tools: { look: { execute: (_input, context) => void (seen = context) } },
    store: new MemoryStore(),
  })
  const context = { user: 'ada', own: 'no', threadId: 'other', agent: { threadId: 'other' }, abortSignal: 1 }
  await mode.tool.execute({ code: 'await external_look({})' }, { context, own: 'yes' })
  assert.deepEqual([seen.user, seen.own, seen.threadId, seen.agent], ['ada', 'yes', undefined, undefined])
  assert.equal(seen.context, context)
  assert.equal((await mode.runs.list({ all: true }))[0].conversation, '')
})

test('a conversation with a missing part is refused before anything runs', async () => {
  const made = ['undefined:7', 'undefined7', '[null,null]', 'null-7', ':7', 'acme:', '[object Object]', '']
  const missing = [undefined, null, NaN, {}, [], ['acme', undefined], ['acme', ''], [['acme']], Array(2)]
  let calls = 0
  for (const store of [new MemoryStore(), undefined])
    for (const name of [...made, ...missing]) {
      const tools = { pay: { execute: () => calls++ } }
      const { tool } = createCodeMode({ tools, store, conversation: () => name })
      await assert.rejects(tool.execute({ code: 'await external_pay({})' }, {}), /`conversation` gave/)
    }
  assert.equal(calls, 0)
})

test('a real name is stored as it is', async () => {
  const mode = createCodeMode({ tools: {}, store: new MemoryStore(), conversation: ({ user }) => user })
  for (const user of ['annulled', 'jo.null@example.com', 0, 7n]) {
    await mode.tool.execute({ code: `await saveValue('a', 1)` }, { user })
    assert.equal(await mode.values.get('a', { user: String(user) }), 1)
  }
})
