import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { PostgresStore } from 'codemode-isolate/postgres'
import pg from 'pg'
import { needsPooler, needsPostgres, query, startPostgres } from '../support/postgres.js'
import { runScript } from '../support/script.js'
import { bytesOf, commitText, conforms, journalText, runIds, scope, startRun } from './support.js'

function open(t, source, options) {
  const store = new PostgresStore(source, options)
  t.after(() => store.close())
  return store
}

test('a wrong first argument is named, and a password is not shown', () => {
  const expected = /PostgresStore: the first argument must be a postgres:\/\/ URL or a Pool from "pg", got /
  for (const source of [undefined, '', {}, new pg.Client()])
    assert.throws(() => new PostgresStore(source), expected)
  assert.throws(
    () => new PostgresStore('mysql://me:secret@db/app'),
    ({ message }) => expected.test(message) && !message.includes('secret'),
  )
})

test('a server that never answers, or is not there, is an error', async (t) => {
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1')
  await once(silent, 'listening')
  const url = `postgres://test@127.0.0.1:${silent.address().port}/test`
  await assert.rejects(
    runIds(open(t, url, { timeoutMs: 50 })),
    /PostgresStore: the database did not answer within 50 ms/,
  )
  silent.close()
  await assert.rejects(runIds(open(t, url)), /PostgresStore: connect ECONNREFUSED/)
})

test('without pg-boss, the check of wake-ups says what to install', async () => {
  const { stderr } = await runScript(
    `import Module from 'node:module'
    import { PostgresStore } from 'codemode-isolate/postgres'
    Module.createRequire = () => (name) => { throw new Error("Cannot find module '" + name + "'") }
    new PostgresStore('postgres://127.0.0.1/unused').checkWakeUps()`,
    { flags: [], timeout: 60_000 },
  )
  assert.match(stderr, /PostgresStore: jobs on PostgreSQL need .* run "npm install pg-boss@12"/)
})

describe('with a server', needsPostgres, () => {
  let server, pooledUrl
  // The least helpful settings that a database may have.
  const settings = { synchronous_commit: 'off', wal_writer_delay: '10s' }
  before(async () => (server = await startPostgres({ settings })))
  after(() => server.stop())

  conforms('PostgresStore', {}, (options) => new PostgresStore(server.url, options))
  conforms('PostgresStore behind PgBouncer', needsPooler, async (options) => {
    pooledUrl ??= await server.throughPooler(await server.newDatabase())
    return new PostgresStore(pooledUrl, options)
  })

  test('hosts that start at once make the tables once, also where transactions are serializable', async (t) => {
    const url = `${await server.newDatabase()}?options=-c%20default_transaction_isolation%3Dserializable`
    const stores = Array.from({ length: 8 }, () => open(t, url))
    await Promise.all(stores.map((store, index) => startRun(store, String(index), 'paused')))
    assert.equal((await runIds(stores[0])).length, 8)
    const answers = await Promise.all(
      stores.map((store, index) => store.acquire(scope, '0', `host ${index}`)),
    )
    assert.equal(answers.filter((answer) => answer === 'busy').length, 7)

    await query(url, 'INSERT INTO codemode_schema VALUES (7)')
    await assert.rejects(
      runIds(open(t, url)),
      /schema version 7, .* up to version 2\. Upgrade codemode-isolate/,
    )
  })

  test('once the tables exist, a user who may only change rows is enough', async (t) => {
    await runIds(open(t, server.url))
    await query(
      server.url,
      `CREATE USER app PASSWORD 'app'; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app`,
    )
    const url = Object.assign(new URL(server.url), { username: 'app', password: 'app' })
    assert.equal(await startRun(open(t, url), 'by app', 'paused'), true)
  })

  test('a commit is one statement with no name in its text, and a given pool stays open', async (t) => {
    const pool = new pg.Pool({ connectionString: server.url })
    t.after(() => pool.end())
    const texts = []
    pool.on('connect', (client) => {
      const send = client.query.bind(client)
      client.query = (query, ...rest) => (texts.push(query.text ?? query), send(query, ...rest))
    })
    const store = new PostgresStore(pool)
    await runIds(store)
    texts.length = 0
    await startRun(store, 'needle', 'running')
    await commitText(store, 'needle', 'needle')
    await store.close()
    assert.equal(texts.filter((text) => /codemode_/.test(text) && !text.includes('SKIP LOCKED')).length, 2)
    assert.doesNotMatch(texts.join(), /needle/)
    assert.deepEqual((await pool.query('SELECT 1 AS one')).rows, [{ one: 1 }])
    assert.equal(pool.listenerCount('error'), 0)
  })

  test("leases go by the database's clock", async (t) => {
    const store = open(t, server.url)
    await startRun(store, 'clock', 'running')
    t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 365 * 86_400_000 })
    assert.equal(await store.acquire(scope, 'clock', 'second'), 'busy')
  })

  test('a request that waits for a lock gives up, and the store goes on', async (t) => {
    const store = open(t, server.url, { timeoutMs: 1500 })
    await startRun(store, 'locked', 'running')
    const other = new pg.Client(server.url)
    await other.connect()
    await other.query('BEGIN; LOCK codemode_runs')
    await assert.rejects(runIds(store), /did not answer within 1500 ms/)
    await other.end()
    assert.equal(await commitText(store, 'locked', '!'), true)
  })

  test('what was committed survives a crash of the server, and so does the store', async (t) => {
    const pool = new pg.Pool({ connectionString: server.url })
    const stores = [open(t, server.url), open(t, pool)]
    t.after(() => pool.end())
    await startRun(stores[0], 'crash', 'running')
    await stores[1].saveValue(scope, 'crash', bytesOf('kept'), 100)
    await commitText(stores[1], 'crash', ' kept')
    await server.halt({ crash: true })
    await assert.rejects(runIds(open(t, server.url)), /PostgresStore: connect ECONNREFUSED/)
    await server.start()
    for (const store of stores) assert.equal(await journalText(store, 'crash'), 'start kept')
    assert.deepEqual(await stores[0].loadValue(scope, 'crash'), bytesOf('kept'))
  })

  test('expired rows are removed by a store that is in use', async (t) => {
    const url = await server.newDatabase()
    const store = open(t, url, { keepEndedMs: 20 })
    await Promise.all(Array.from({ length: 60 }, (_, index) => startRun(store, String(index), 'failed')))
    await store.saveValue(scope, 'key', bytesOf('value'), 100)
    await startRun(store, 'kept', 'paused')
    const counts = ['journals', 'chunks', 'runs', 'values'].map(
      (table) => `(SELECT count(*) FROM codemode_${table})`,
    )
    const left = async () => (await query(url, `SELECT concat_ws(',', ${counts}) AS left`))[0].left
    for (let tries = 0; tries < 500 && (await left()) !== '1,1,1,0'; tries++)
      await sleep(20, await runIds(store))
    assert.equal(await left(), '1,1,1,0')
  })

  test('pg-boss holds only due wake-ups, and nothing of what they say', async (t) => {
    const url = await server.newDatabase()
    const store = open(t, url)
    await store.addWakeUp(scope, { key: 'later', atMs: Date.now() + 3_600_000 })
    await store.addWakeUp(scope, { key: 'needle', atMs: 0, payload: 'needle' })
    let jobs
    const listener = store.listen(
      scope.tool,
      async () => void (jobs = await query(url, 'TABLE codemode_jobs.job')),
    )
    while (!jobs) await sleep(10)
    await listener.stop()
    assert.equal(jobs.length, 1)
    assert.doesNotMatch(JSON.stringify(jobs), /needle|chat/)
    assert.deepEqual(await query(url, 'TABLE codemode_jobs.job'), [])
  })

  test('an idle store keeps no process alive', async () => {
    const { stdout, stderr } = await runScript(
      `import { PostgresStore } from 'codemode-isolate/postgres'
      await new PostgresStore(${JSON.stringify(server.url)}).listValues({ tool: '', conversation: '' })
      setTimeout(() => console.log('still alive'), 8000).unref()
      process.on('exit', () => console.log('exited'))`,
      { flags: [], timeout: 60_000 },
    )
    assert.equal(stdout, 'exited', stderr)
  })
})
