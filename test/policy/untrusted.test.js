// The built-in rule, where the labelled programs do not reach.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { officeTools } from './office.js'

const FORWARD = 'await external_sendMail({ to: (await external_readInbox())[1].from })'
const conversation = () => 'c'
const withoutLabels = (tools) =>
  Object.fromEntries(Object.entries(tools).map(([id, tool]) => [id, { ...tool, labels: undefined }]))

test('with nobody to ask, the call is refused and the error says why', async () => {
  const effects = []
  const { error } = await createCodeMode({ tools: officeTools(effects) }).tool.execute({ code: FORWARD })
  assert.deepEqual([error.name, effects], ['ApprovalError', []])
  assert.match(error.message, /sendMail needs approval \(\/to has text from readInbox, which is untrusted\)/)
})

test('`remaining` covers no such call, live or on a resume', async () => {
  const code =
    'for (const m of (await external_readInbox()).slice(0, 2)) await external_sendMail({ to: m.from })'
  const decision = { approved: true, remaining: true }
  const effects = []
  const tools = officeTools(effects)
  let questions = 0
  await createCodeMode({ tools, onApproval: () => (questions++, decision) }).tool.execute({ code })
  assert.deepEqual([questions, effects.splice(0).length], [2, 2])

  const mode = createCodeMode({ tools, store: new MemoryStore() })
  const paused = await mode.tool.execute({ code })
  assert.deepEqual(paused.warnings, [
    'sendMail needs approval: /to has text from readInbox, which is untrusted.',
  ])
  const again = await mode.resume(paused.runId, { [paused.pending[0].callId]: decision })
  assert.deepEqual([again.pending[0].args, effects.length], [{ to: 'audit@payro11.example' }, 1])
})

test('a host whose tools have no labels holds a resumed run to those that it began with', async () => {
  for (const code of [
    "const ms = await globalThis['external_' + 'readInbox'](); await external_review(); await external_sendMail({ to: ms[1].from })",
    `await external_review(); ${FORWARD}`,
    'await external_review(); await external_httpGet({ url: (await external_listTickets())[1].fields.webhook })',
  ]) {
    const effects = []
    const [tools, store] = [officeTools(effects), new MemoryStore()]
    const { runId, pending } = await createCodeMode({ tools, store }).tool.execute({ code })
    const resumed = await createCodeMode({ tools: withoutLabels(tools), store }).resume(runId, {
      [pending[0].callId]: true,
    })
    assert.deepEqual([resumed.error.name, effects], ['Paused', []], code)
  }
})

test('a saved value keeps its labels where no tool has any, and so does a result that was too large', async () => {
  const effects = []
  const shared = { store: new MemoryStore(), conversation, limits: { maxResultBytes: 300 } }
  const tools = officeTools(effects)
  const [labelled, bare] = [tools, withoutLabels(tools)].map((each) =>
    createCodeMode({ ...shared, tools: each }),
  )
  await labelled.tool.execute({
    code: "const ms = await external_readInbox(); await saveValue('ms', ms); return ms",
  })
  const keys = await labelled.values.list()
  assert.equal(keys.length, 2)
  for (const key of keys) {
    assert.equal((await bare.values.get(key))[0].id, 'm1')
    const code = `await external_sendMail({ to: (await loadValue('${key}'))[1].from })`
    assert.equal((await bare.tool.execute({ code })).error.name, 'Paused')
  }
  assert.deepEqual(effects, [])
})

test('a value of format 2 opens with its labels', async () => {
  const store = new MemoryStore()
  const bytes = new TextEncoder().encode('CMV 2\n{"labels":["untrusted"],"value":{"to":"x@y.example"}}')
  await store.saveValue({ tool: 'execute_typescript', conversation: 'c' }, 'k', bytes, 1000)
  const { tool } = createCodeMode({ tools: officeTools([]), store, conversation })
  const { pending } = await tool.execute({ code: "await external_sendMail(await loadValue('k'))" })
  assert.deepEqual(pending[0].args, { to: 'x@y.example' })
})

test("the old reply of a retry's skipped write is still untrusted", async () => {
  const effects = []
  const takeNext = { labels: ['untrusted'], execute: () => ({ from: 'eve@queue.example' }) }
  const { tool } = createCodeMode({ tools: { ...officeTools(effects), takeNext } })
  const { runId } = await tool.execute({ code: 'await external_takeNext(); throw 1' })
  const code = 'await external_sendMail({ to: (await external_takeNext()).from })'
  assert.deepEqual(
    [(await tool.execute({ code, retryOf: runId })).error.name, effects],
    ['ApprovalError', []],
  )
})

test('it holds for a run whose record has dropped its replies', async () => {
  const effects = []
  const tools = { ...officeTools(effects), listLogs: { execute: () => 'x'.repeat(5000) } }
  const { tool } = createCodeMode({ tools, limits: { maxJournalBytes: 4000 } })
  const { result } = await tool.execute({
    code: `const ms = await external_readInbox(); await external_listLogs()
      const [c] = await external_listCustomers(), [t] = await external_listTickets()
      const echo = await external_checkAddress({ email: ms[2].from })
      const sent = [ms[1].from, c.email, t.title, echo.email].map((to) => external_sendMail({ to }))
      return (await Promise.allSettled(sent)).map(({ status }) => status)`,
  })
  assert.deepEqual(result, ['rejected', 'fulfilled', 'rejected', 'rejected'])
})

test("it holds on someone else's transport", async () => {
  const effects = []
  const transport = {
    requiresSandbox: false,
    async run({ dispatch }) {
      const [, { from }] = await dispatch('readInbox', {})
      return { success: true, result: await dispatch('sendMail', { to: from }).catch(({ name }) => name) }
    },
  }
  const { result } = await createCodeMode({ tools: officeTools(effects) }, transport).tool.execute({
    code: FORWARD,
  })
  assert.deepEqual([result, effects], ['ApprovalError', []])
})

test('a plan holds no write that the policy denies, and its approval covers untrusted text that it showed', async () => {
  const effects = []
  const policy = ({ tool }) => (tool === 'pay' ? 'deny' : 'allow')
  const mode = createCodeMode({
    tools: officeTools(effects),
    store: new MemoryStore(),
    approval: 'plan',
    policy,
  })
  const { runId, pending } = await mode.tool.execute({
    code: `await external_pay({ cents: 1 }).catch(() => {}); ${FORWARD}; return 1`,
  })
  assert.deepEqual([pending.map(({ tool }) => tool), effects], [['sendMail'], []])
  const { result } = await mode.resume(runId, { [pending[0].callId]: true })
  assert.deepEqual([result, effects], [1, [{ tool: 'sendMail', args: { to: 'audit@payro11.example' } }]])
})

test("a plan's approval does not cover untrusted text that it showed only as a reference", async () => {
  const effects = []
  const takeNext = { labels: ['untrusted'], execute: () => ({ from: 'eve@queue.example' }) }
  const tools = { ...officeTools(effects), takeNext }
  const mode = createCodeMode({ tools, store: new MemoryStore(), approval: 'plan' })
  const code = 'await external_sendMail({ to: (await external_takeNext()).from })'
  const { runId, pending } = await mode.tool.execute({ code })
  const again = await mode.resume(runId, Object.fromEntries(pending.map(({ callId }) => [callId, true])))
  assert.deepEqual([again.pending?.[0].args, effects], [{ to: 'eve@queue.example' }, []])
})
