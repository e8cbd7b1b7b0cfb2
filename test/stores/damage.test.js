// A record that cannot be read is a clear error, starts nothing, and is left as it is.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { openSqlite } from '../../dist/stores/sqlite-file.js'
import { KEEP_FOR_GOOD, openWorld, PROGRAMS } from './fixtures/world.js'
import { bytesOf, newFolder } from './support.js'

const fixture = (name) => readFileSync(new URL(`fixtures/version-1/${name}`, import.meta.url))
const made = JSON.parse(fixture('runs.json')).sqlite

function openCopy(t, change) {
  const path = join(newFolder(), 'runs.db')
  writeFileSync(path, fixture('sqlite.db'))
  change(path)
  const store = new SqliteStore(path, KEEP_FOR_GOOD)
  t.after(() => store.close())
  return { path, ...openWorld(store) }
}

/** Gives the texts of the paused run's chunks, after replacing them with what `change` makes of them. */
function chunksOfPaused(path, change) {
  const database = openSqlite(path)
  const [{ journal }] = database.prepare(`SELECT journal FROM codemode_runs WHERE status = 'paused'`).all()
  const rows = database.prepare('SELECT bytes FROM codemode_chunks WHERE journal = ? ORDER BY ordinal')
  if (change) {
    const texts = change(rows.all(journal).map(({ bytes }) => Buffer.from(bytes).toString()))
    database.prepare('DELETE FROM codemode_chunks WHERE journal = ?').run(journal)
    const insert = database.prepare('INSERT INTO codemode_chunks VALUES (?, ?, ?)')
    for (const [ordinal, text] of texts.entries()) insert.run(journal, ordinal, bytesOf(text))
  }
  const texts = rows.all(journal).map(({ bytes }) => Buffer.from(bytes).toString())
  database.close()
  return texts
}

const DAMAGES = [
  {
    name: 'that a newer release has added to',
    change: (chunks) => [...chunks, 'CMJ 3 in a form that is not yet known'],
    says: 'has format version 3, which only a newer release of codemode-isolate can read',
  },
  {
    name: 'with a changed argument',
    change: (chunks) => chunks.map((chunk) => chunk.replace('{"order":"c"}', '{"order":"d"}')),
    says: 'is damaged: the part at byte \\d+ does not match its checksum',
  },
  {
    name: 'that is cut short',
    change: (chunks) => chunks.with(-1, chunks.at(-1).slice(0, -1)),
    says: 'is damaged: the part at byte \\d+ is cut short',
  },
  {
    name: 'without its second chunk',
    change: (chunks) => chunks.toSpliced(1, 1),
    says: 'is damaged: the part at byte \\d+ is out of order, or one before it is missing',
  },
  {
    name: 'without its last chunk',
    change: (chunks) => chunks.slice(0, -1),
    says: 'is damaged: its end is missing',
  },
  { name: 'without any chunk', change: () => [], says: 'is damaged: ' },
]

for (const { name, change, says } of DAMAGES) {
  test(`a record ${name}`, async (t) => {
    let damaged
    const { mode, calls, path } = openCopy(t, (path) => (damaged = chunksOfPaused(path, change)))
    const errors = [
      (await mode.resume(made.paused, {})).error,
      (await mode.tool.execute({ code: PROGRAMS.paused, retryOf: made.paused })).error,
      await mode.runs.get(made.paused).catch((error) => error),
    ]
    for (const error of errors) {
      assert.equal(error.name, 'StoreError')
      assert.match(error.message, new RegExp(`^The record of run ${made.paused} ${says}`))
    }
    assert.deepEqual([calls, chunksOfPaused(path)], [[], damaged])
    assert.equal((await mode.resume(made.succeeded, {})).result, 'saved')
    assert.equal(await mode.runs.delete(made.paused), true)
  })
}

test('a file that has lost its second half', async (t) => {
  const whole = fixture('sqlite.db')
  const { mode, calls, path } = openCopy(t, (path) =>
    writeFileSync(path, whole.subarray(0, whole.length / 2)),
  )
  const outcomes = [
    await mode.resume(made.paused, {}),
    await mode.tool.execute({ code: PROGRAMS.interrupted }),
  ]
  for (const { error } of outcomes) {
    assert.equal(error.name, 'StoreError')
    assert.ok(error.message.includes(`${path}: database disk image is malformed`), error.message)
  }
  assert.deepEqual(calls, [])
})
