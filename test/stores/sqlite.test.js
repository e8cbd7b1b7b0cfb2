import assert from 'node:assert/strict'
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { openSqlite } from '../../dist/stores/sqlite-file.js'
import { runScript } from '../support/script.js'
import { bytesOf, commitText, conforms, journalText, newFolder, runIds, scope, startRun } from './support.js'

const newPath = () => join(newFolder(), 'runs.db')
const modeOf = (path) => statSync(path).mode & 0o777
const PATIENT = { flags: [], timeout: 60_000 }

function open(t, path, options) {
  const store = new SqliteStore(path, options)
  t.after(() => store.close())
  return store
}

const shared = newPath()
conforms('SqliteStore', {}, (options) => new SqliteStore(shared, options))

test('the file, its side files and a folder made for it are for the owner alone', async (t) => {
  const folder = join(newFolder(), 'made for it')
  await startRun(open(t, pathToFileURL(join(folder, 'runs.db'))), 'a', 'paused')
  assert.equal(modeOf(folder), 0o700)
  const modes = readdirSync(folder).map((name) => [name, modeOf(join(folder, name))])
  assert.deepEqual(Object.fromEntries(modes), {
    'runs.db': 0o600,
    'runs.db-shm': 0o600,
    'runs.db-wal': 0o600,
  })
})

test('a file that others could read is closed to them', async (t) => {
  const path = newPath()
  writeFileSync(path, '')
  chmodSync(path, 0o666)
  await startRun(open(t, path), 'a', 'paused')
  assert.deepEqual(
    ['', '-wal', '-shm'].map((suffix) => modeOf(path + suffix)),
    [0o600, 0o600, 0o600],
  )
})

test('a wrong path is named, and a file that is no database is left as it was', async (t) => {
  assert.throws(() => new SqliteStore(), /SqliteStore: the path must be a file's path, got undefined/)
  const path = newPath()
  const text = 'order,amount\n'.repeat(100)
  writeFileSync(path, text)
  chmodSync(path, 0o644)
  assert.throws(() => new SqliteStore(join(path, 'runs.db')), /SqliteStore: cannot open .*runs\.db/)
  assert.throws(() => new SqliteStore(newFolder()), /SqliteStore: cannot open /)
  await assert.rejects(runIds(open(t, path)), { message: `SqliteStore: ${path}: file is not a database` })
  assert.deepEqual([readFileSync(path, 'utf8'), modeOf(path)], [text, 0o644])
})

test('tables of a newer release are refused by their version', async (t) => {
  const path = newPath()
  await startRun(open(t, path), 'a', 'paused')
  const other = openSqlite(path)
  other.exec('INSERT INTO codemode_schema VALUES (3)')
  other.close()
  await assert.rejects(
    runIds(open(t, path)),
    /schema version 3, .* up to version 2\. Upgrade codemode-isolate/,
  )
})

test('a locked file is waited for without blocking the event loop, and not for ever', async (t) => {
  const path = newPath()
  const [patient, hasty] = [open(t, path), open(t, path, { timeoutMs: 50 })]
  await startRun(patient, 'a', 'running')
  const other = openSqlite(path)
  other.exec('BEGIN IMMEDIATE')
  const waiting = commitText(patient, 'a', ' waited')
  await assert.rejects(commitText(hasty, 'a', ' lost'), /another process has kept it locked for 50 ms/)
  assert.equal(await journalText(hasty, 'a'), 'start')
  // Only this thread can unlock it, so a commit that blocked would never succeed.
  other.exec('COMMIT')
  other.close()
  assert.equal(await waiting, true)
  assert.equal(await journalText(hasty, 'a'), 'start waited')
})

test('processes that start at once share a new file, lose nothing, and exit without close', async (t) => {
  const path = newPath()
  const write = (name) => `
    import { SqliteStore } from 'codemode-isolate/sqlite'
    const store = new SqliteStore(${JSON.stringify(path)})
    for (let index = 0; index < 25; index++) {
      await store.saveValue(${JSON.stringify(scope)}, '${name}' + index, new Uint8Array(1), Infinity)
    }`
  const ended = await Promise.all(['a', 'b', 'c', 'd'].map((name) => runScript(write(name), PATIENT)))
  for (const { exit, stderr } of ended) assert.equal(exit, 0, stderr)
  assert.equal((await open(t, path).listValues(scope)).length, 100)
})

test('expired rows are removed by a store that is in use', async (t) => {
  const path = newPath()
  const store = open(t, path, { keepEndedMs: 20 })
  await Promise.all(Array.from({ length: 120 }, (_, index) => startRun(store, String(index), 'failed')))
  await store.saveValue(scope, 'key', bytesOf('value'), 100)
  await startRun(store, 'kept', 'paused')
  const other = openSqlite(path)
  t.after(() => other.close())
  const counts = () =>
    ['journals', 'chunks', 'runs', 'values'].map(
      (table) => other.prepare(`SELECT 1 FROM codemode_${table}`).all().length,
    )
  for (let tries = 0; tries < 500 && counts().join() !== '1,1,1,0'; tries++)
    await sleep(20, await runIds(store))
  assert.deepEqual(counts(), [1, 1, 1, 0])
})

test('close finishes what is under way, and refuses the rest', async (t) => {
  const path = newPath()
  const store = new SqliteStore(path)
  const started = startRun(store, 'a', 'paused')
  await Promise.all([store.close(), store.close()])
  assert.equal(await started, true)
  await assert.rejects(runIds(store), /SqliteStore: it has been closed/)
  assert.deepEqual(await runIds(open(t, path)), ['a'])
})

test('without a driver, the error says what to install', async () => {
  const source = `
    import { SqliteStore } from 'codemode-isolate/sqlite'
    process.getBuiltinModule = () => undefined
    new SqliteStore(':memory:')`
  const { stderr } = await runScript(source, { ...PATIENT, flags: ['--no-addons'] })
  assert.match(stderr, /has no node:sqlite, .* Run "npm install better-sqlite3@12"/)
})

test('each way of writing a file URL names that file', async (t) => {
  const folder = newFolder()
  const before = process.cwd()
  process.chdir(folder)
  t.after(() => process.chdir(before))
  for (const path of [
    `file:${folder}/a%20b.db`,
    `FILE://${folder}/c.db?mode=rwc`,
    'file:d.db',
    'file:./e.db?mode=rwc',
  ])
    await new SqliteStore(path).close()
  assert.deepEqual(readdirSync(folder).sort(), ['a b.db', 'c.db', 'd.db', 'e.db'])
})

test('the log stays small, and is checkpointed only under the write lock', async (t) => {
  const path = newPath()
  const stores = [open(t, path), open(t, path)]
  await Promise.all(stores.map(runIds))
  const other = openSqlite(path)
  t.after(() => other.close())
  other.exec('PRAGMA busy_timeout = 0')
  const driver = Object.getPrototypeOf(other)
  const { exec } = driver
  let locked = 0
  t.mock.method(driver, 'exec', function (text) {
    if (text.includes('wal_checkpoint')) {
      assert.throws(() => exec.call(other, 'BEGIN IMMEDIATE'), /database is locked/)
      locked++
    }
    return exec.call(this, text)
  })
  for (let index = 0; index < 40; index++) {
    await startRun(stores[index % 2], String(index), 'paused', new Uint8Array(500_000))
    assert.ok(statSync(`${path}-wal`).size < 6_000_000)
  }
  assert.ok(locked >= 3, `${locked} checkpoints`)
  assert.deepEqual(Object.values(other.prepare('PRAGMA integrity_check').all()[0]), ['ok'])
})
