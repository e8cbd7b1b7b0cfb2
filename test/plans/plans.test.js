// `approval: 'plan'`: what is shown, and what is then written.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore, ProcessCodeModeTransport } from 'codemode-isolate'
import { z } from 'zod'
import { groupsOf } from '../../dist/adapters/shared/plan-view.js'
import { gate } from '../support/code-mode.js'
import { describeOn } from '../support/transports.js'
import { assertChains, chainTools, CHAINS, decideAll, each, invoicesUpTo } from './support.js'

function open({ tools, ...config } = {}, transport = undefined) {
  const invoices = invoicesUpTo(2)
  const made = []
  const all = { ...chainTools(invoices, (line) => made.push(line)), ...tools }
  const options = {
    tools: all,
    store: new MemoryStore(),
    conversation: () => 'chat',
    approval: 'plan',
    ...config,
  }
  const mode = createCodeMode(options, transport)
  return { mode, options, invoices, made, run: (code, more) => mode.tool.execute({ code, ...more }) }
}

for (const name of ['process', 'quickjs', 'stdio']) {
  describeOn(name, 'plans', ({ transport, config }) => {
    test('dependent writes are shown with references, and made with the real values', async () => {
      const { mode, run, made, invoices } = open(config, transport)
      const paused = await run(CHAINS)
      const [{ callId }, apply, mail] = paused.pending
      assert.deepEqual(
        [paused.error.name, paused.pending.length, paused.plan, paused.warnings, made],
        ['Paused', 6, { caveats: [] }, undefined, []],
      )
      assert.deepEqual(
        [apply.args.note, mail.args.text],
        [`{{${callId}.id}}`, `Your note is {{${callId}.number}}`],
      )
      const { result, warnings } = await decideAll(mode, paused, true)
      assert.deepEqual([result, warnings], ['done', undefined])
      assertChains(made, invoices)
      const { decisions } = await mode.runs.get(paused.runId)
      assert.deepEqual(
        decisions.map((decision) => decision.callId),
        paused.pending.map((call) => call.callId),
      )
    })
  })
}

test('a plan needs a store, and a program that only reads just returns', async () => {
  assert.throws(() => open({ store: undefined }), /approval.*store/)
  assert.throws(() => open({ approval: 'always' }), /approval.*"plan"/)
  assert.deepEqual(await open().run('return (await external_listInvoices()).length'), {
    success: true,
    result: 2,
    logs: [],
  })
})

test('changed data pauses before the changed write, with a new plan for the rest', async () => {
  const { mode, run, made, invoices } = open()
  const first = await run(CHAINS)
  invoices[1].amount = 99
  const second = await decideAll(mode, first, { approved: true, remaining: true })
  assertChains(made, invoices.slice(0, 1))
  assert.deepEqual([second.runId, second.pending.length, second.pending[0].args.amount], [first.runId, 3, 99])
  // An answer that is sent twice approves nothing new.
  const third = await decideAll(mode, first, true)
  assert.deepEqual([third.pending, made.length], [second.pending, 3])
  assert.equal((await decideAll(mode, third, true)).result, 'done')
  assertChains(made, invoices)
})

test('approved writes that no longer arise are reported', async () => {
  const { mode, run, invoices } = open()
  const paused = await run(CHAINS)
  invoices.pop()
  const { success, warnings } = await decideAll(mode, paused, true)
  assert.ok(success)
  assert.match(warnings.join(), /3 approved writes were not made.*createNote\(\{"invoice":2/)
})

test('denying a write withdraws those that refer to it', async () => {
  const { mode, run, made, invoices } = open()
  const paused = await run(
    CHAINS.replace('{\n', '{ try {\n').replace('\n}', '} catch (e) { console.log(e.name) } }'),
  )
  const [create, , , ...second] = paused.pending
  const { success, logs } = await mode.resume(paused.runId, { [create.callId]: false, ...each(second, true) })
  assert.deepEqual([success, logs], [true, ['ApprovalError']])
  assertChains(made, invoices.slice(1))
})

test('decisions may come in parts, and the calls keep their ids', async () => {
  const { mode, run, made, invoices } = open()
  const first = await run(CHAINS)
  const second = await mode.resume(first.runId, each(first.pending.slice(2), true))
  assert.deepEqual([second.pending, made], [first.pending.slice(0, 2), []])
  assert.equal((await decideAll(mode, second, true)).result, 'done')
  assertChains(made, invoices)
})

test('generated ids and times may differ from those that were shown', async () => {
  const { mode, run, made } = open()
  const paused = await run(`const key = crypto.randomUUID()
    await external_applyNote({ key, at: new Date().toISOString() })
    await external_sendMail({ key })`)
  assert.deepEqual([(await decideAll(mode, paused, true)).success, made.length], [true, 2])
})

test('where the preview cannot follow, it says so, and no stand-in reaches a tool', async () => {
  const asked = []
  const tools = { getNote: { execute: (input) => (asked.push(input), { text: 'real' }) } }
  for (const [use, caveat] of [
    ['await external_applyNote({ amount: note.id * 2 })', /calculates/],
    ['await external_getNote({ id: note.id + 1 - 1 })', /a call of getNote/],
    ['for (const letter of note.number) await external_getNote({ letter })', /loops over/],
    ['await external_sendMail(await external_getNote({ id: note.id }))', /a call of getNote/],
    [
      'await external_getNote({ id: encodeURIComponent(`${note.number}`.toUpperCase()) })',
      /a call of getNote/,
    ],
    ['await external_getNote({ id: note.number.slice(3) })', /a call of getNote/],
    ...[
      '`${note.number}`.slice(3)',
      '`${note.number}`.slice(-2)',
      '`${note.number}`[4]',
      '(note.number + "").split("_")[1]',
      'String(note.number).replace(/\\D/g, "") + "-id"',
      '[...note.number.toString()].reverse().join("")',
      'btoa(note.number)',
      'Buffer.from(JSON.stringify(note)).toString("hex").slice(0, 8)',
      'Buffer.from(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(note.number))).toString("hex")',
      '{ [btoa(note.number)]: true }',
    ].map((made) => [`await external_getNote({ id: ${made} })`, /a call of getNote/]),
    ['await external_listInvoices()', /calls listInvoices after a held write/],
    ['if (note.number === "CN-1") await external_sendMail({})', /branches/],
    [
      'while (!(await external_getNote({ id: note.id })).text.startsWith("r") || note.id !== 5001) await new Promise((r) => setTimeout(r, 60000))',
      /waits/,
    ],
  ]) {
    const { mode, run } = open({ tools })
    asked.length = 0
    let outcome = await run(`const note = await external_createNote({ invoice: 1 }); ${use}; return 1`)
    assert.deepEqual([outcome.pending?.length ?? outcome, asked], [1, []], use)
    assert.match(outcome.plan.caveats.join(), caveat, use)
    for (let round = 0; round < 2 && outcome.pending; round++) outcome = await decideAll(mode, outcome, true)
    assert.equal(outcome.result, 1, use)
  }
})

test('reads of real text stay live after a stand-in has been put into a string', async () => {
  const asked = []
  const tools = {
    listCustomers: { execute: () => ['cus_a', 'cus in 1'] },
    getCustomer: { execute: (input) => (asked.push(input), {}) },
  }
  const { run } = open({ tools })
  const { pending } = await run(`const customers = await external_listCustomers()
    const note = await external_createNote({ invoice: 1 })
    await external_sendMail({ text: \`Your note is \${note.number}\` })
    for (const id of customers) await external_getCustomer({ id, sortBy: 'number', since: new Date(0) })
    await external_getCustomer({ path: \`/customers/\${customers[0]}\` })`)
  assert.equal(pending.length, 2)
  assert.deepEqual(
    asked.map(({ id, path }) => id ?? path),
    ['cus_a', 'cus in 1', '/customers/cus_a'],
  )
})

test('a stand-in takes the shape of the output schema', async () => {
  const outputSchema = z.object({ id: z.string(), tags: z.array(z.string()), kind: z.literal('note') })
  const { run } = open({ tools: { make: { outputSchema, execute: assert.fail } } })
  const { logs, pending } = await run(`const made = await external_make({})
    console.log(Object.keys(made), Array.isArray(made.tags), made.kind, made.other)
    await external_sendMail({ id: made.id, tag: made.tags[0] })`)
  assert.deepEqual(logs, ['["id","tags","kind"] true note undefined'])
  assert.equal(pending[1].args.tag, `{{${pending[0].callId}.tags.0}}`)
})

test('a preview does not sleep, and saves nothing', async () => {
  const { mode, run } = open()
  const { pending } = await run(`const note = await external_createNote({ invoice: 1 })
    await saveValue('note', note.id)
    await new Promise((resolve) => setTimeout(resolve, 3 * 86_400_000))
    await external_sendMail({ note: note.id })`)
  assert.deepEqual([pending.length, await mode.values.list()], [2, []])
})

test("a program's own mistake is an error, and nobody is asked", async () => {
  const tools = { pay: { inputSchema: z.object({ amount: z.number() }), execute: assert.fail } }
  for (const [end, name] of [
    ['totl', 'ReferenceError'],
    ['external_pay({ amount: "1" })', 'ValidationError'],
  ]) {
    const { error, pending, writes, calls } = await open({ tools }).run(
      `await external_pay({ amount: 1 }); await ${end}`,
    )
    assert.deepEqual([error.name, pending, writes, calls[0].status], [name, undefined, undefined, 'skipped'])
  }
})

test('an approved write that failed may be tried again, and one that was made may not', async () => {
  let tries = 0
  const pay = { execute: () => (++tries === 1 ? Promise.reject(new Error('Declined')) : 'paid') }
  const { mode, run } = open({ tools: { pay } })
  const paused = await run(
    'await external_pay({ n: 1 }).catch(() => external_pay({ n: 1 }).then(() => external_pay({ n: 1 })))',
  )
  const { pending } = await decideAll(mode, paused, true)
  assert.deepEqual([tries, pending.length], [2, 1])
})

test('an approved plan outlasts its host, and holds a host that has no plans', async (t) => {
  const reached = gate()
  const first = new ProcessCodeModeTransport()
  t.after(() => first.close())
  let stalls = false
  const getRate = { execute: () => (stalls ? (reached.open(), new Promise(() => {})) : 1) }
  const { mode, options, run, made, invoices } = open({ tools: { getRate } }, first)
  const paused = await run(
    CHAINS.replace('  await external_applyNote', 'await external_getRate(invoice);$&').replace(
      "return 'done'",
      'if (await external_getRate() > 1) await external_sendMail({})',
    ),
  )
  stalls = true
  const interrupted = decideAll(mode, paused, true)
  await reached.opened
  await first.close()
  await interrupted
  getRate.execute = () => 2
  const { pending } = await createCodeMode({ ...options, approval: undefined }).resume(paused.runId)
  assertChains(made, invoices)
  assert.deepEqual(
    pending.map(({ args }) => args),
    [{}],
  )
})

test("on someone else's transport the first writes are held, generated ids aside", async () => {
  const AsyncFunction = (async () => {}).constructor
  const transport = {
    requiresSandbox: false,
    async run({ program, toolIds, dispatch }) {
      const main = new AsyncFunction(...toolIds.map((id) => `external_${id}`), program)
      return {
        success: true,
        logs: [],
        result: await main(...toolIds.map((id) => (args) => dispatch(id, args))),
      }
    },
  }
  const { mode, run, made } = open({}, transport)
  const paused = await run('await external_sendMail({ key: crypto.randomUUID() }); return 1')
  assert.deepEqual([paused.pending.length, made], [1, []])
  assert.deepEqual([(await decideAll(mode, paused, true)).result, made.length], [1, 1])
})

test('a plan is grouped by tool, with totals by currency and none of ids', () => {
  const refund = (amount, currency) => ({ tool: 'refund', args: { orderId: 7, amount, currency } })
  const calls = [
    refund(0.1, 'EUR'),
    { tool: 'close', args: {} },
    refund(0.2, 'EUR'),
    refund(5, 'USD'),
    refund(9, 'USD'),
  ]
  const [refunds, closes] = groupsOf(calls)
  assert.deepEqual(refunds.totals, {
    'amount (EUR)': { sum: 0.3, min: 0.1, max: 0.2 },
    'amount (USD)': { sum: 14, min: 5, max: 9 },
  })
  assert.deepEqual(
    [refunds.count, refunds.examples.length, closes],
    [4, 3, { tool: 'close', count: 1, totals: {}, examples: [{}] }],
  )
})
