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
import { newFolder } from './support.js'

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
    assert.deepEqual([error ?? result, calls], [12.5, ['pay c']])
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
