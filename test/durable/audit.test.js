// Who approved what, what a conversation has stored, and its erasure, on each store.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { MemoryStore } from 'codemode-isolate'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { firstVersionStore, newFolder } from '../stores/support.js'
import { gate } from '../support/code-mode.js'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { CHAT, durable, failing, resultIn } from './support.js'

const OTHER = { chatId: 'two' }

function auditTests(open) {
  let count = 0
  function setUp(t, tools, config) {
    const store = open()
    t.after(() => store.close?.())
    return durable(tools, { store, id: `audit_${++count}`, ...config })
  }

  test('a run has each decision, with who made it and when', async (t) => {
    const onApproval = ({ args }) => (args.n === 1 ? { approved: true, by: 'rule' } : 'pause')
    const { run, resume, mode } = setUp(t, { pay: { requireApproval: true } }, { onApproval })
    const began = new Date(Date.now() - 1000)
    const paused = await run('return Promise.allSettled([1, 2, 3, 4].map((n) => external_pay({ n })))')
    const [second, third] = paused.pending.map(({ callId }) => callId)
    const decided = {
      [second]: { approved: false, reason: 'too much', by: 'büro@example.com' },
      [third]: { approved: true, remaining: true, by: 'lead' },
    }
    resultIn(await resume(paused, decided))
    const { decisions, calls } = await mode.runs.get(paused.runId, CHAT)
    assert.deepEqual(
      decisions.map(({ at: _, ...decision }) => decision),
      [
        { callId: calls[0].callId, approved: true, by: 'rule' },
        { callId: second, approved: false, reason: 'too much', by: 'büro@example.com' },
        { callId: third, approved: true, by: 'lead' },
        { callId: calls[3].callId, approved: true, by: 'lead' },
      ],
    )
    assert.ok(decisions.every(({ at }) => at > began && at < new Date(Date.now() + 1000)))
  })

  test("a list has each run's error and writes, and goes page by page", async (t) => {
    const { run, mode } = setUp(t, { pay: {} })
    await run('await external_pay({ n: 1 }); return external_pay({ n: 2 })')
    await sleep(20)
    await run('await external_pay({ n: 3 }); throw new RangeError("too far")')
    const [failed, ...rest] = await mode.runs.list({ limit: 1 }, CHAT)
    assert.deepEqual([failed.error, failed.writes, rest], [{ name: 'RangeError', message: 'too far' }, 1, []])
    const [earlier, ...none] = await mode.runs.list({ cursor: failed.cursor }, CHAT)
    assert.deepEqual([earlier.error, earlier.writes, none], [undefined, 2, []])
    assert.deepEqual(await mode.runs.list({ since: failed.createdAt }, CHAT), [failed])
    await assert.rejects(mode.runs.list({ since: 'last week' }, CHAT), /since must be a Date/)
  })

  test('values are listed and deleted', async (t) => {
    const { run, mode } = setUp(t, {})
    await run('await saveValue("b", 1); await saveValue("a", 2)')
    assert.deepEqual([await mode.values.list(CHAT), await mode.values.list(OTHER)], [['a', 'b'], []])
    assert.deepEqual(
      [await mode.values.delete('a', OTHER), await mode.values.delete('a', CHAT)],
      [false, true],
    )
    assert.deepEqual(await mode.values.list(CHAT), ['b'])
  })

  test('erasure leaves nothing of one conversation, stops its run, and spares the others', async (t) => {
    const [entered, released] = [gate(), gate()]
    const tools = {
      pay: {},
      ship: {},
      slow: { execute: () => (entered.open(), released.opened) },
      look: { readOnly: true, execute: () => ({ privateField: 1 }) },
    }
    const { run, mode, did } = setUp(t, tools, { discovery: 'search' })
    const code = 'await saveValue("k", await external_look()); await external_pay({ n: 1 }); throw 1'
    const failed = await run(code)
    await run(code, undefined, OTHER)
    const live = run('await external_slow(); await external_ship({ late: true })')
    await entered.opened
    await mode.erase(CHAT)
    released.open()
    failing(await live, 'StoreError')
    assert.ok(!did.some(([, args]) => args.late))

    assert.deepEqual([await mode.runs.list({}, CHAT), await mode.values.list(CHAT)], [[], []])
    failing(await run('return 1', failed), 'NotFoundError')
    const search = 'return JSON.stringify(await describeTools(["look"]))'
    assert.doesNotMatch(resultIn(await run(search)), /privateField/)
    assert.match(resultIn(await run(search, undefined, OTHER)), /privateField/)
    assert.deepEqual([(await mode.runs.list({}, OTHER)).length, await mode.values.list(OTHER)], [1, ['k']])
    await assert.rejects(mode.erase({}), /nothing was erased|conversation/)
  })
}

describe('audit in memory', () => auditTests(() => new MemoryStore()))
describe('audit in SQLite', () => auditTests(() => new SqliteStore(join(newFolder(), 'runs.db'))))
describe('audit in PostgreSQL', needsPostgres, () => {
  let server
  before(async () => (server = await startPostgres()))
  after(() => server.stop())
  auditTests(() => new PostgresStore(server.url))
})

test("a user's store of the first contract lists errors and writes too, and says what erasure needs", async () => {
  const { run, mode } = durable({ pay: {} }, { store: firstVersionStore() })
  await run('await external_pay(); throw new RangeError("too far")')
  const [{ error, writes }] = await mode.runs.list({}, CHAT)
  assert.deepEqual([error.name, writes], ['RangeError', 1])
  await assert.rejects(mode.erase(CHAT), /erase needs a store with version: 2/)
})
