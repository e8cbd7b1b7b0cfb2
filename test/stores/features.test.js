// Stores that users wrote before there was a version 2.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { MemoryStore } from 'codemode-isolate'
import {
  eraseConversation,
  listGuarding,
  needVersion2,
  needWakeUps,
  sideScope,
} from '../../dist/stores/features.js'
import { bytesOf, conforms, firstVersionStore, scope } from './support.js'

conforms('a store of the first version', {}, firstVersionStore)

test('a feature says what a store lacks for it', () => {
  const store = firstVersionStore()
  assert.throws(
    () => needVersion2(store, 'erase'),
    /^TypeError: erase needs a store with version: 2, deleteValue, erase\./,
  )
  assert.throws(() => needWakeUps(store, 'jobs'), /jobs needs .* listen\. .* docs\/stores\.md/)
})

for (const [name, open] of [
  ['the first version', firstVersionStore],
  ['version 2', () => new MemoryStore()],
]) {
  test(`unfinished runs guard their conversation for a day after they ended, in a store of ${name}`, async (t) => {
    t.mock.timers.enable({ apis: ['Date'], now: Date.now() })
    const store = open()
    const put = (journalId, ...runs) =>
      store.commit({ scope, journalId, lease: 'own', create: true, bytes: bytesOf(''), runs, release: true })
    const guarding = async (key) => (await listGuarding(store, scope, key)).map((run) => run.runId)
    await put('a', { runId: 'failed', status: 'failed', guards: 'chat' })
    await put('b', { runId: 'paused', status: 'paused', guards: 'chat' })
    await put('c', { runId: 'mended', status: 'failed' }, { runId: 'retry', status: 'succeeded' })
    assert.deepEqual([await guarding('chat'), await guarding('another')], [['paused', 'failed'], []])
    t.mock.timers.tick(24 * 3_600_000 + 1)
    assert.deepEqual(await guarding('chat'), ['paused'])
  })
}

test("a conversation's sides are erased with it, and no conversation can pose as one", async () => {
  const store = new MemoryStore()
  const scopes = [scope, sideScope(scope, 'programs'), { ...scope, conversation: 'chat\nprograms' }]
  for (const each of scopes) await store.saveValue(each, 'key', bytesOf('value'), 100)
  await eraseConversation(store, scope)
  assert.deepEqual(
    await Promise.all(scopes.map(async (each) => (await store.listValues(each)).length)),
    [0, 0, 1],
  )
})
