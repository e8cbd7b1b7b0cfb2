import assert from 'node:assert/strict'
import { test } from 'node:test'
import { MemoryStore } from '../../dist/stores/memory.js'
import { storeConformance } from 'codemode-isolate/store-conformance'
import { commitText, conforms, journalText, runIds, scope, startRun } from './support.js'

const KB_30 = new Uint8Array(30_000)

conforms('MemoryStore', {}, (options) => new MemoryStore(options))

test('room is made by dropping the oldest ended runs and values', async () => {
  const store = new MemoryStore({ maxBytes: 130_000 })
  await startRun(store, 'paused', 'paused', KB_30)
  await startRun(store, 'old', 'failed', KB_30)
  await store.saveValue(scope, 'key', KB_30, Infinity)
  await startRun(store, 'new', 'succeeded', KB_30)
  await startRun(store, 'next', 'running', KB_30)
  assert.deepEqual(await runIds(store), ['next', 'new', 'paused'])
  assert.equal((await store.listValues(scope)).length, 1)
  await startRun(store, 'last', 'running', KB_30)
  assert.deepEqual(await runIds(store), ['last', 'next', 'new', 'paused'])
  assert.deepEqual(await store.listValues(scope), [])
})

test('paused and leased journals are never dropped, and a refusal changes nothing', async () => {
  const store = new MemoryStore({ maxBytes: 100_000 })
  await startRun(store, 'paused', 'paused', KB_30)
  await startRun(store, 'retried', 'failed', KB_30)
  await store.acquire(scope, 'retried', 'second')
  await startRun(store, 'small', 'failed')
  await startRun(store, 'running', 'running')
  const full = /MemoryStore: no room for \d+ more bytes within maxBytes \(100000\)/
  await assert.rejects(commitText(store, 'running', 'x'.repeat(50_000)), full)
  await assert.rejects(startRun(store, 'large', 'running', new Uint8Array(50_000)), full)
  await assert.rejects(store.saveValue(scope, 'key', new Uint8Array(50_000), Infinity), full)
  assert.deepEqual(await runIds(store), ['running', 'small', 'retried', 'paused'])
  assert.equal(await journalText(store, 'running'), 'start')
  await store.delete(scope, 'paused')
  assert.equal(await commitText(store, 'running', 'x'.repeat(50_000)), true)
})

test('a wrong option is named', () => {
  assert.throws(() => new MemoryStore({ leaseMS: 5 }), /unknown option "leaseMS". Did you mean "leaseMs"\?/)
  assert.throws(() => new MemoryStore({ keepEndedMs: '7d' }), /keepEndedMs must be an integer of at least 1/)
  assert.equal(new MemoryStore({ keepPausedMs: Infinity }).leaseMs, 20_000)
})

const FAULTS = {
  'lets anyone commit': (store) => ({ commit: async (commit) => (await store.commit(commit)) || true }),
  'ignores the conversation': (store) => ({
    read: (own, id) => store.read({ ...own, conversation: 'chat' }, id),
  }),
  'lists the oldest first': (store) => ({ list: async (query) => (await store.list(query)).reverse() }),
  'loses late replies': () => ({ append: async () => {} }),
  'has no limit on values': (store) => ({
    saveValue: (own, key, bytes) => store.saveValue(own, key, bytes, Infinity),
  }),
}

for (const [fault, overridesOf] of Object.entries(FAULTS)) {
  test(`the conformance suite fails a store that ${fault}`, async () => {
    const checks = storeConformance((options) => {
      const store = new MemoryStore(options)
      const overrides = overridesOf(store)
      return new Proxy(store, { get: (_, key) => overrides[key] ?? store[key]?.bind?.(store) ?? store[key] })
    })
    await assert.rejects(async () => {
      for (const { run } of checks) await run()
    }, assert.AssertionError)
  })
}

test('runs that guard go last, and kept values and wake-ups never', async () => {
  const store = new MemoryStore({ maxBytes: 130_000 })
  const runs = [{ runId: 'guard', status: 'failed', guards: 'chat' }]
  await store.commit({
    scope,
    journalId: 'guard',
    lease: 'first',
    create: true,
    bytes: KB_30,
    runs,
    release: true,
  })
  await store.saveValue(scope, 'kept', KB_30, Infinity, { keep: true })
  await store.addWakeUp(scope, { key: 'timer', atMs: 0, payload: 'x'.repeat(15_000) })
  await startRun(store, 'clean', 'succeeded', KB_30)
  await startRun(store, 'first', 'running', KB_30)
  assert.deepEqual(await runIds(store), ['first', 'guard'])
  await startRun(store, 'second', 'paused', KB_30)
  assert.deepEqual(await runIds(store), ['second', 'first'])

  const wakeUps = [{ key: 'large', atMs: 0, payload: 'x'.repeat(15_000) }]
  await assert.rejects(store.append(scope, 'first', KB_30.subarray(0, 1), wakeUps), /no room/)
  assert.equal((await store.read(scope, 'first')).bytes.length, KB_30.length)
  assert.deepEqual(
    [await store.deleteValue(scope, 'kept'), await store.removeWakeUp(scope, 'timer')],
    [true, true],
  )
})
