// What earlier releases have stored. If one of these fails, mend the product, never the fixture.
import assert from 'node:assert/strict'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { needsPostgres, query, startPostgres } from '../support/postgres.js'
import { KEEP_FOR_GOOD, openWorld, PROGRAMS, VALUES } from './fixtures/world.js'
import { newFolder, runIds, scope } from './support.js'

const root = fileURLToPath(new URL('fixtures', import.meta.url))
const fixtures = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory())
assert.notEqual(fixtures.length, 0)

function goesOn(made, open) {
  let store
  before(async () => (store = await open()))
  after(() => store.close())

  test('its runs are listed, and its values read', async () => {
    const { mode } = openWorld(store)
    const listed = (await mode.runs.list()).map(({ status, runId }) => [status, runId])
    assert.deepEqual(
      listed.reverse(),
      Object.keys(PROGRAMS).map((status) => [status, made[status]]),
    )
    for (const [key, value] of Object.entries(VALUES)) assert.deepEqual(await mode.values.get(key), value)
  })

  test('those that did not succeed guard their conversation', async () => {
    const [{ conversation }] = await openWorld(store).mode.runs.list()
    const guarding = await store.list({ ...scope, conversation, guards: conversation, limit: 10 })
    assert.deepEqual(
      guarding.map(({ runId, guards }) => [runId, guards]),
      [made.interrupted, made.failed, made.paused].map((runId) => [runId, conversation]),
    )
  })

  test('the ended runs give their outcomes again', async () => {
    const { mode, calls } = openWorld(store)
    assert.equal((await mode.resume(made.succeeded, {})).result, 'saved')
    const { error, writes } = await mode.resume(made.failed, {})
    assert.deepEqual([error.message, writes.map((write) => write.result)], ['a bug', ['paid a', 'paid b']])
    assert.deepEqual(calls, [])
  })

  test('the paused run resumes with its time, randomness and order', async () => {
    const { mode, calls } = openWorld(store)
    const { pending, code } = await mode.runs.get(made.paused)
    assert.equal(code, PROGRAMS.paused)
    const decisions = Object.fromEntries(pending.map(({ callId, args }) => [callId, args.order !== 'b']))
    const { result, error } = await mode.resume(made.paused, decisions)
    const refunds = ['refunded a', 'rejected', 'refunded c']
    assert.deepEqual(error ?? result, {
      stamp: made.stamp,
      declined: 'card declined',
      first: `paid ${made.stamp}`,
      refunds,
    })
    assert.deepEqual(calls, ['refund a', 'refund c'])
  })

  test('the failed run is mended without paying twice', async () => {
    const { mode, calls } = openWorld(store)
    const code = PROGRAMS.failed.replace(/^.*a bug.*\n/m, '')
    const { result, error } = await mode.tool.execute({ code, retryOf: made.failed })
    assert.deepEqual([error ?? result, calls], [12.5, ['orders', 'pay c']])
  })

  test('the interrupted run recovers', async () => {
    const { mode, calls } = openWorld(store)
    const { result, error } = await mode.resume(made.interrupted, {})
    assert.deepEqual(error ?? result, ['paid before', 'UnknownOutcomeError', 'paid after'])
    assert.deepEqual(calls, ['pay after'])
  })
}

for (const { name } of fixtures) {
  const made = JSON.parse(readFileSync(join(root, name, 'runs.json'), 'utf8'))

  describe(`${name} on SQLite`, () => {
    goesOn(made.sqlite, () => {
      const path = join(newFolder(), 'runs.db')
      copyFileSync(join(root, name, 'sqlite.db'), path)
      return new SqliteStore(path, KEEP_FOR_GOOD)
    })
  })

  describe(`${name} on PostgreSQL`, needsPostgres, () => {
    let server
    goesOn(made.postgres, async () => {
      server = await startPostgres()
      await query(server.url, readFileSync(join(root, name, 'postgres.sql'), 'utf8'))
      return new PostgresStore(server.url, KEEP_FOR_GOOD)
    })
    after(() => server.stop())
  })
}

test(
  'a user who does not own old tables is told so, and they stay as they were',
  needsPostgres,
  async (t) => {
    const server = await startPostgres()
    t.after(() => server.stop())
    await query(server.url, readFileSync(join(root, 'version-1/postgres.sql'), 'utf8'))
    await query(
      server.url,
      `CREATE USER app PASSWORD 'app'; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app`,
    )
    const app = new PostgresStore(Object.assign(new URL(server.url), { username: 'app', password: 'app' }))
    await assert.rejects(runIds(app), /from schema version 1 to 2, and are as they were.* as their owner/)
    assert.deepEqual(await query(server.url, 'SELECT version FROM codemode_schema'), [{ version: '1' }])

    const owners = Array.from({ length: 4 }, () => new PostgresStore(server.url))
    await Promise.all(owners.map((owner) => runIds(owner).then(() => owner.close())))
    assert.equal((await app.list({ tool: scope.tool, limit: 10 })).length, 4)
    await app.erase(scope)
    await app.close()
  },
)
