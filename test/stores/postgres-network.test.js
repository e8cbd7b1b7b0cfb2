// PostgresStore on databases and networks that are not as tidy as a test's.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { PostgresStore } from 'codemode-isolate/postgres'
import pg from 'pg'
import { needsPooler, needsPostgres, query, startPostgres } from '../support/postgres.js'
import { bytesOf, commitText, journalText, runIds, scope, startRun } from './support.js'

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)))

function open(t, url, { ownsPool = true, ...options } = {}) {
  const pool = ownsPool ? undefined : new pg.Pool({ connectionString: String(url) }).on('error', () => {})
  const store = new PostgresStore(pool ?? url, options)
  t.after(() => store.close().then(() => pool?.end()))
  return store
}

/** After `forget`, the connections that it had are reset on their next use, or never answered. */
async function startRelay(t, target, treat) {
  const url = new URL(target)
  const { port } = url
  const sockets = new Set()
  let era = 0
  const relay = createServer((near) => {
    const [far, born] = [connect(port, '127.0.0.1'), era]
    near.on('data', (bytes) => (born === era ? far.write(bytes) : treat(near)))
    near.on('close', () => far.destroy())
    far.pipe(near)
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}))
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  t.after(() => (relay.close(), sockets.forEach((socket) => socket.destroy())))
  url.port = relay.address().port
  return { url, forget: () => era++ }
}

const TREATMENTS = { resets: (socket) => socket.resetAndDestroy(), ignores: () => {} }

describe('PostgresStore', needsPostgres, () => {
  let server
  before(async () => (server = await startPostgres()))
  after(() => server.stop())

  for (const ownsPool of [true, false]) {
    const pool = ownsPool ? 'its own pool' : "a user's pool"

    for (const [verb, treat] of Object.entries(TREATMENTS)) {
      test(`a commit on ${pool} is made once behind a firewall that ${verb} idle connections`, async (t) => {
        const relay = await startRelay(t, await server.newDatabase(), treat)
        const store = open(t, relay.url, { ownsPool, timeoutMs: 5000 })
        await startRun(store, 'a', 'running')
        await times(10, () => runIds(store))
        await sleep(200)
        relay.forget()
        assert.equal(await commitText(store, 'a', '!'), true)
        assert.deepEqual(await times(10, () => journalText(store, 'a')), Array(10).fill('start!'))
      })
    }

    for (const isPooled of [false, true]) {
      const name = `what has timed out on ${pool} is not left running${isPooled ? ' behind PgBouncer' : ''}`
      test(name, isPooled ? needsPooler : {}, async (t) => {
        const url = await server.newDatabase()
        const through = isPooled ? await server.throughPooler(url) : url
        await runIds(open(t, url))
        const store = open(t, through, { ownsPool, timeoutMs: 400 })
        const locker = new pg.Client(url)
        await locker.connect()
        await locker.query('BEGIN; LOCK codemode_runs IN SHARE MODE')
        for (const round of ['a', 'b']) {
          await times(10, (index) =>
            assert.rejects(startRun(store, round + index, 'running'), /within 400 ms/),
          )
        }
        const waiting = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`
        for (let tries = 0; tries < 100 && (await query(url, waiting)).length > 0; tries++) await sleep(50)
        assert.deepEqual(await query(url, waiting), [])
        await locker.end()
        assert.deepEqual(await runIds(open(t, url)), [])
      })
    }
  }

  test('a read is sent again when its connection is lost', async (t) => {
    const relay = await startRelay(t, await server.newDatabase(), TREATMENTS.resets)
    const store = open(t, relay.url)
    await times(5, (index) => startRun(store, String(index), 'paused'))
    relay.forget()
    assert.equal((await runIds(store)).length, 5)
  })

  for (const encoding of ['WIN1252', 'SQL_ASCII', 'EUC_JP']) {
    test(`any text can be stored in a database in ${encoding}`, async (t) => {
      await query(
        server.url,
        `CREATE DATABASE "${encoding}" ENCODING '${encoding}' LOCALE 'C' TEMPLATE template0`,
      )
      const store = open(t, Object.assign(new URL(server.url), { pathname: encoding }))
      const text = 'Łódź 東京 😀 \x81'
      const own = { tool: text, conversation: text }
      const run = {
        runId: text,
        status: 'waiting',
        guards: text,
        summary: { error: { name: text, message: text } },
      }
      const wakeUps = [{ key: text, atMs: 0, payload: text }]
      await store.commit({
        scope: own,
        journalId: text,
        lease: text,
        create: true,
        bytes: bytesOf(text),
        runs: [run],
        wakeUps,
      })
      await store.saveValue(own, text, bytesOf(text), 1000)
      const [listed] = await store.list({ ...own, runIdPrefix: 'Łódź', limit: 1 })
      assert.deepEqual(listed, { ...listed, ...run, journalId: text, conversation: text })
      assert.equal((await store.listValues(own))[0].key, text)
      let heard
      store.listen(text, async (wakeUp) => void (heard = wakeUp), { onError: (error) => (heard = error) })
      while (!heard) await sleep(10)
      assert.deepEqual(heard, { ...wakeUps[0], scope: own, attempt: 1 })
    })
  }

  test('the first schema of the search_path has its own runs, values and wake-ups', async (t) => {
    const url = await server.newDatabase()
    await query(url, 'CREATE SCHEMA "Staging 1"')
    const staging = open(t, `${url}?options=${encodeURIComponent('-c search_path="Staging\\ 1",public')}`)
    const live = open(t, url)
    await startRun(live, 'live', 'paused')
    await live.saveValue(scope, 'key', bytesOf('live'), 100)
    await live.addWakeUp(scope, { key: 'live', atMs: 0 })
    assert.deepEqual([await runIds(staging), await staging.loadValue(scope, 'key')], [[], undefined])

    const heard = []
    await staging.addWakeUp(scope, { key: 'staging', atMs: 1 })
    for (const [index, store] of [staging, live].entries()) {
      store.listen(scope.tool, async ({ key }) => void heard.push([index, key]))
      for (let tries = 0; tries < 1000 && heard.length <= index; tries++) await sleep(10)
    }
    assert.deepEqual(heard, [
      [0, 'staging'],
      [1, 'live'],
    ])
  })
})
