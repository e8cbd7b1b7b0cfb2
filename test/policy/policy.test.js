// What a policy is told, and what becomes of its answers.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { z } from 'zod'
import { officeTools } from './office.js'

function office(config) {
  const effects = []
  const shared = { tools: officeTools(effects), conversation: ({ user = 'ada' }) => user, ...config }
  const mode = createCodeMode(shared)
  return { effects, shared, mode, run: (code, more, user) => mode.tool.execute({ code, ...more }, { user }) }
}
const approveAll = ({ pending }, decision = true) =>
  Object.fromEntries(pending.map(({ callId }) => [callId, decision]))

test('it gets the call, its context, the labels so far and the origin of each string', async () => {
  const requests = []
  const { run } = office({ policy: (request) => (requests.push(request), 'allow') })
  await run(`await external_readInbox(); const [c] = await external_listCustomers()
    await external_sendMail({ to: [c.email], 'a/b~': { plan: c.plan, n: 1 }, body: 'Made up' })`)
  const { context, ...request } = requests.at(-1)
  assert.deepEqual([context.user, requests[0].seen], [undefined, []])
  assert.deepEqual(request, {
    tool: 'sendMail',
    args: { to: ['ada@shop.example'], 'a/b~': { plan: 'gold', n: 1 }, body: 'Made up' },
    write: true,
    seen: ['untrusted'],
    origins: { '/to/0': ['readInbox', 'listCustomers'], '/a~1b~0/plan': ['listCustomers'], '/body': [] },
    writes: [],
  })
})

test('a tool is no origin of a part of an address, or of what it was asked for in vain', async () => {
  let origins
  const { run } = office({ policy: (request) => (({ origins } = request), 'allow') })
  await run(`await external_listCustomers(); await external_findCustomer({ email: 'x@y.example' }).catch(() => {})
    await external_sendMail({ to: 'berg@shop.example', cc: 'x@y.example' })`)
  assert.deepEqual(origins, { '/to': [], '/cc': [] })
})

for (const [title, policy, message] of [
  ['deny', () => 'deny', /the policy denied it\./],
  ['a reason', async () => ({ deny: 'not on Sundays' }), /denied it \(not on Sundays\)/],
  ['a throw', () => JSON.parse('{'), /the policy failed/],
  ['no answer', () => {}, /must answer "allow".* got undefined/],
  ['true', () => true, /must answer/],
])
  test(`${title} denies the call, before anybody is asked`, async () => {
    const { run, effects } = office({ policy, onApproval: assert.fail })
    const { error } = await run('await external_pay({ cents: 1 })')
    assert.deepEqual([error.name, effects], ['ApprovalError', []])
    assert.match(error.message, message)
  })

test('allow lifts neither the approval that a tool needs nor the built-in rule', async () => {
  const reasons = []
  const onApproval = ({ reason }) => (reasons.push(reason), true)
  const { run } = office({ policy: () => 'allow', onApproval })
  await run('await external_review(); await external_sendMail({ to: (await external_readInbox())[1].from })')
  assert.deepEqual(reasons, [undefined, '/to has text from readInbox, which is untrusted'])
})

function budgeted(config) {
  const paid = []
  const pay = {
    inputSchema: z.object({ to: z.string(), cents: z.coerce.number() }),
    execute: async ({ cents }) => void (await sleep(1), paid.push(cents)),
  }
  async function policy({ tool, args, writes }) {
    await sleep(1)
    const spent = writes.reduce((sum, write) => sum + write.args.cents, 0)
    if (tool === 'pay' && spent + args.cents > 100) return { deny: 'over budget' }
    return args.to === 'stranger' ? 'ask' : 'allow'
  }
  const tools = { pay, review: officeTools([]).review }
  return { paid, ...office({ tools, policy, ...config }) }
}

test('a budget holds under Promise.all', async () => {
  const { run, paid } = budgeted()
  await run('await Promise.allSettled([..."abcdefghij"].map((to) => external_pay({ to, cents: 30 })))')
  assert.deepEqual(paid, [30, 30, 30])
})

test('a write that a person has denied frees its share', async () => {
  const { run, paid } = budgeted({ onApproval: () => false })
  await run(
    `await external_pay({ to: 'stranger', cents: 90 }).catch(() => {}); await external_pay({ to: 'b', cents: 80 })`,
  )
  assert.deepEqual(paid, [80])
})

test('a budget holds across a resume on another host, and across a retry', async () => {
  const { run, paid, shared } = budgeted({ store: new MemoryStore() })
  const code = `await external_pay({ to: 'a', cents: '40' }); await external_review()
    await external_pay({ to: 'b', cents: '40' }); await external_pay({ to: 'c', cents: '40' })`
  const paused = await run(code)
  const resumed = await createCodeMode(shared).resume(paused.runId, approveAll(paused))
  assert.match(resumed.error.message, /over budget/)
  const retried = await run(code.replace('await external_review()', ''), { retryOf: resumed.runId })
  assert.match(retried.error.message, /over budget/)
  assert.deepEqual(paid, [40, 40])
})

test("`remaining` covers the policy's questions only if it answered one", async () => {
  const asked = []
  const onApproval = ({ args }) => (asked.push(args.n), { approved: true, remaining: true })
  const tools = { send: { requireApproval: true, execute() {} }, post: { execute() {} } }
  const { run } = office({ tools, onApproval, policy: ({ args }) => (args.n > 1 ? 'ask' : 'allow') })
  await run(
    'for (const n of [0, 1, 2]) await external_send({ n }); for (const n of [3, 4]) await external_post({ n })',
  )
  assert.deepEqual(asked, [0, 2, 3])
})

test('a host without a policy leaves a run that began under one', async () => {
  const { run, shared, effects } = office({ store: new MemoryStore(), policy: () => 'ask' })
  const paused = await run('await external_pay({ cents: 1 }); return 1')
  const refused = await createCodeMode({ ...shared, policy: undefined }).resume(
    paused.runId,
    approveAll(paused),
  )
  assert.deepEqual([refused.error.name, effects], ['ReplayError', []])
  assert.equal((await createCodeMode(shared).resume(paused.runId, approveAll(paused))).result, 1)
})

function watchingSeen(config) {
  const policy = ({ tool, seen }) => (tool === 'postChat' ? { deny: `seen: ${seen}` } : 'allow')
  const made = office({ policy, ...config })
  const seenBy = async (mode, user) =>
    /seen: (.*)\)/.exec(
      (await mode.tool.execute({ code: 'await external_postChat({})' }, { user })).error.message,
    )[1]
  return { ...made, seenBy }
}

for (const [title, config] of [
  ['without a store', {}],
  ['with one', { store: new MemoryStore() }],
])
  test(`\`seen\` lasts for the conversation and stays in it, ${title}`, async () => {
    const { run, mode, seenBy } = watchingSeen(config)
    await run('await external_readInbox(); throw 1', {}, 'ada')
    await run('return external_readFile()', {}, 'ada')
    assert.deepEqual([await seenBy(mode, 'ada'), await seenBy(mode, 'bo')], ['private,untrusted', ''])
  })

test('callers without a conversation share what they have seen', async () => {
  const { run, mode, seenBy } = watchingSeen({ conversation: undefined })
  await run('return external_readInbox()', {}, 'ada')
  assert.equal(await seenBy(mode, 'bo'), 'untrusted')
})

test('`seen` reaches another host, also from one without a policy, until it is erased', async () => {
  const { shared, mode, seenBy } = watchingSeen({ store: new MemoryStore() })
  await createCodeMode({ ...shared, policy: undefined }).tool.execute({ code: 'return external_readInbox()' })
  assert.equal(await seenBy(mode), 'untrusted')
  await mode.erase()
  assert.equal(await seenBy(mode), '')
})

test('with the store down, no labelled tool runs and the policy is not asked', async () => {
  const store = Object.assign(new MemoryStore(), { saveValue: () => Promise.reject(new Error('down')) })
  const { run } = office({ store, policy: () => 'allow' })
  assert.equal((await run('return external_readInbox()')).error.name, 'StoreError')
  store.listValues = store.saveValue
  assert.match((await run('return external_listOrders()')).error.message, /the policy failed .*down/)
})

test('a wrong label or policy is refused at set-up', () => {
  const withLabels = (labels) => () => createCodeMode({ tools: { a: { labels, execute() {} } } })
  assert.throws(withLabels('untrusted'), /labels must be an array/)
  assert.throws(withLabels(['a\nb']), /on one line/)
  assert.throws(withLabels(['Untrusted']), /spelt "untrusted"/)
  assert.throws(() => createCodeMode({ tools: {}, policy: 'ask' }), /policy must be a function/)
})
