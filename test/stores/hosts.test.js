// Wake-ups and limits between processes that share a store, some of which die.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { openStore } from './hosts/open.js'
import { newFolder, scope } from './support.js'

/** `heard` gets what it reports. */
function startHost(t, where, role, heard = []) {
  const child = fork(new URL('hosts/host.js', import.meta.url), [where, role], {
    execArgv: ['--no-warnings'],
  })
  child.on('message', (message) => heard.push(message))
  const exited = once(child, 'exit')
  const kill = () => (child.kill('SIGKILL'), exited)
  t.after(kill)
  return { heard, exited, kill }
}

async function until(holds) {
  while (!holds()) await sleep(10)
}

function hostsShare(newPlace) {
  test("a dead host's wake-up goes to another", async (t) => {
    const where = await newPlace()
    const store = openStore(where)
    t.after(() => store.close())
    await store.addWakeUp(scope, { key: 'timer', atMs: 0 })
    const doomed = startHost(t, where, 'hang')
    await until(() => doomed.heard.length > 0)
    await doomed.kill()
    const heir = startHost(t, where, 'listen')
    await until(() => heir.heard.length > 0)
    assert.deepEqual([doomed.heard, heir.heard], [[['timer', 1]], [['timer', 2]]])
  })

  test('three hosts get each wake-up once', async (t) => {
    const where = await newPlace()
    const heard = []
    for (let count = 0; count < 3; count++) startHost(t, where, 'listen', heard)
    const store = openStore(where)
    t.after(() => store.close())
    const keys = Array.from({ length: 150 }, (_, index) => String(index))
    await Promise.all(keys.map((key) => store.addWakeUp(scope, { key, atMs: Date.now() + 1000 + 5 * key })))
    await until(() => heard.length >= keys.length)
    assert.deepEqual(heard.sort(), keys.map((key) => [key, 1]).sort())
  })

  test("a group's rate, concurrency and serial hold across three hosts", async (t) => {
    const where = await newPlace()
    const heard = []
    const hosts = Array.from({ length: 3 }, () => startHost(t, where, 'call', heard))
    for (const { exited } of hosts) assert.deepEqual(await exited, [0, null])
    const callsOf = (id) => heard.filter((call) => call.id === id).sort((a, b) => a.start - b.start)
    const mostAtOnce = (calls) =>
      Math.max(
        ...calls.map(({ start }) => calls.filter((call) => call.start <= start && start < call.end).length),
      )
    assert.equal(heard.length, 3 * 4 * 10)
    assert.ok(mostAtOnce(callsOf('few')) <= 2)
    assert.deepEqual([mostAtOnce(callsOf('named')), mostAtOnce(callsOf('own'))], [1, 1])
    const starts = callsOf('steady').map(({ start }) => start)
    for (const [index, start] of starts.slice(5).entries())
      assert.ok(start - starts[index] >= 199, `call ${index + 5}`)
  })

  test("a dead host's slot comes free", async (t) => {
    const where = await newPlace()
    const doomed = startHost(t, where, 'hold')
    await until(() => doomed.heard.length > 0)
    await doomed.kill()
    const heir = startHost(t, where, 'hold')
    await until(() => heir.heard.length > 0)
    assert.deepEqual(heir.heard, ['holding'])
  })

  test('listening keeps no process alive', async (t) => {
    assert.deepEqual(await startHost(t, await newPlace(), 'idle').exited, [0, null])
  })
}

// Most of the time goes into waiting for leases to lapse.
const options = { concurrency: true, timeout: 120_000 }

describe('hosts', options, () => {
  describe('on SQLite', options, () => hostsShare(() => join(newFolder(), 'runs.db')))

  describe('on PostgreSQL', { ...options, ...needsPostgres }, () => {
    let server
    before(async () => (server = await startPostgres()))
    after(() => server.stop())
    hostsShare(() => server.newDatabase())
  })
})
