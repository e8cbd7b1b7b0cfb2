// The data changes between preview and approval, and programs branch on their writes' replies. The tools are the judge.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { chanceFrom, seeds, withSeed } from '../support/seeded.js'

const MAX_ROUNDS = 60
const UUID = /[0-9a-f]{8}-[0-9a-f-]{27}/g
const REFERENCE = /("?)\{\{([\w-]+)\.(\w+)\}\}("?)/g

const STEPS = [
  'await external_tell({ item: item.id, text: `Made ${made.id}` })',
  'await external_link({ item: item.id, to: made.id, key: crypto.randomUUID() })',
  'if (made.status === "ok") await external_ship({ item: item.id }); else await external_flag({ item: item.id })',
  'if (made.size > 5) await external_split({ item: item.id, size: made.size })',
  'await external_bill({ item: item.id, amount: made.size * item.amount })',
  'await external_note({ item: item.id, text: (await external_getMade({ id: made.id })).label })',
  'for (const part of made.parts) await external_pack({ item: item.id, part })',
  'await external_getMade({ id: `${made.id}`.toUpperCase() })',
  'await external_getMade({ id: `made-${`${made.id}`.slice(5)}` })',
  'await external_getMade({ id: btoa(made.id), isEncoded: true })',
  'await saveValue(`last-${item.id}`, made.id)',
]

function programOf({ below, shuffled }) {
  const steps = shuffled(STEPS).slice(0, 1 + below(3))
  const body = `try { const made = await external_make({ item: item.id, amount: item.amount }); ${steps.join('; ')} } catch (e) { if (e.name !== 'ApprovalError') throw e }`
  const items = 'await external_listItems()'
  return below(2)
    ? `for (const item of ${items}) { ${body} }`
    : `await Promise.all((${items}).map(async (item) => { ${body} }))`
}

async function trial(seed) {
  const chance = chanceFrom(seed)
  const items = chance.some(1, 4, (at) => ({ id: `item-${at}`, amount: 1 + chance.below(9) }))
  const approved = new Map()
  const replies = new Map()
  const faults = []

  function filled(args) {
    return JSON.stringify(args).replace(REFERENCE, (_, open, callId, key, close) => {
      const value = replies.get(callId)?.[key]
      return open && close ? JSON.stringify(value) : `${open}${value}${close}`
    })
  }

  const write = (tool) => ({
    execute(input, { codeMode: { callId } }) {
      const shown = approved.get(callId)
      const same = (text) => text.replace(UUID, 'uuid')
      if (
        shown?.tool !== tool ||
        same(filled(shown.args)) !== same(JSON.stringify(input)) ||
        replies.has(callId)
      )
        faults.push({ tool, input, shown })
      const { below, some } = chanceFrom(`${seed} ${input.item}`)
      const parts = some(0, 2, (at) => `part-${at}`)
      replies.set(callId, {
        id: `made-${replies.size}`,
        status: below(3) ? 'ok' : 'held',
        size: below(10),
        parts,
      })
      return replies.get(callId)
    },
  })
  const tools = {
    ...Object.fromEntries(
      'make tell link ship flag split bill note pack'.split(' ').map((tool) => [tool, write(tool)]),
    ),
    listItems: { execute: () => items },
    getMade: {
      execute({ id, isEncoded }) {
        if (!/^made-\d+$/i.test(isEncoded ? atob(id) : id)) faults.push({ read: id })
        return { label: `Label of ${id}` }
      },
    },
  }
  const mode = createCodeMode({
    tools,
    store: new MemoryStore(),
    conversation: () => 'chat',
    approval: 'plan',
  })
  let outcome = await mode.tool.execute({ code: programOf(chance) })
  assert.equal(replies.size, 0)
  for (let round = 0; outcome.pending && round < MAX_ROUNDS; round++) {
    const decisions = {}
    for (const call of outcome.pending) {
      const answer = chance.pick([true, true, true, true, true, true, false, undefined])
      if (answer !== undefined) decisions[call.callId] = answer
      if (answer) approved.set(call.callId, call)
      else approved.delete(call.callId)
    }
    const change = round < 2 ? chance.below(4) : undefined
    if (change === 0) chance.pick(items).amount += 10
    if (change === 1) items.push({ id: `new-${round}`, amount: 3 })
    if (change === 2) items.reverse()
    outcome = await mode.resume(outcome.runId, decisions)
  }
  assert.deepEqual(faults, [])
  assert.doesNotMatch(JSON.stringify(await mode.values.list()), /stand_in/)
  // The ledger stops a write that is like one which was made before the data changed.
  assert.ok(outcome.success || outcome.error.name === 'RepeatError', JSON.stringify(outcome.error))
  return replies.size
}

test('no write starts that was not shown and approved, and no stand-in reaches a tool', async (t) => {
  let writes = 0
  for (const seed of seeds(40)) writes += await withSeed(seed, () => trial(seed))
  t.diagnostic(`${writes} writes`)
  assert.ok(writes > 0 || process.env.SEED)
})
