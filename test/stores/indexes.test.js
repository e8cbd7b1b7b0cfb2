// No request reads more of a large store than it gives. SQLite's plans show that, as it has no statistics to go by.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { SqlJournals } from '../../dist/stores/sql-journals.js'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { readLifetimes } from '../../dist/stores/options.js'
import { SqliteDatabase } from '../../dist/stores/sqlite-database.js'
import { Sql } from '../../dist/stores/sql.js'
import { newFolder, runIds, scope } from './support.js'

const path = join(newFolder(), 'runs.db')
const store = new SqliteStore(path)
await runIds(store)
await store.close()

/** The steps of the statements that `ask` sends. */
async function planOf(ask) {
  const database = new SqliteDatabase(path, 1000)
  const steps = []
  async function explain(statement) {
    const rows = await database.read(new Sql(['EXPLAIN QUERY PLAN '], [statement]))
    steps.push(...rows.map((row) => row.detail))
    return []
  }
  await ask(
    new SqlJournals({ dialect: database.dialect, read: explain, write: explain }, readLifetimes('', {})),
  )
  await database.close()
  return steps.join('\n')
}

const { tool } = scope
for (const [query, index] of [
  [{ tool }, 'by_tool'],
  [{ tool, since: 5, before: '9-9' }, 'by_tool .*created_at>\\? AND .*created_at.*<'],
  [{ tool, status: 'interrupted' }, 'by_status'],
  [scope, 'by_scope '],
  [{ ...scope, status: 'paused' }, 'by_scope_status'],
  [{ ...scope, callKey: 'call' }, 'by_call'],
  [{ ...scope, guards: 'key', endedWithinMs: 5 }, 'by_guard'],
  [{ tool, runIdPrefix: '7c7d' }, 'by_id_start'],
  [{ ...scope, runIdPrefix: '7c7dc326', status: 'failed' }, 'by_id_start'],
]) {
  test(`a list by ${Object.keys(query).join(', ')} follows an index`, async () => {
    const plan = await planOf((journals) => journals.list({ ...query, limit: 100 }))
    assert.match(plan, new RegExp(`^SEARCH r USING INDEX codemode_runs_${index}`))
    assert.doesNotMatch(plan, /SCAN|TEMP B-TREE/)
  })
}

test('the sweep follows the index of expiry', async () => {
  const plan = await planOf((journals) => journals.sweep())
  assert.match(plan, /SEARCH j USING INDEX codemode_journals_by_expiry \(kept_until</)
  assert.doesNotMatch(plan, /SCAN/)
})
