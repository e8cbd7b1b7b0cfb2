// Checks of how long things are kept.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { BRIEF_MS, eventually, type Check } from './trial.js'

export const EXPIRY_CHECKS: Check[] = [
  {
    name: 'ended runs and values expire after keepEndedMs, and leave nothing in the way',
    options: { keepEndedMs: BRIEF_MS },
    async run(t) {
      await t.start('paused', 'paused')
      await t.save('key', '1234567', 10)
      await t.start('failed', 'failed', 'call')
      await t.start('last', 'succeeded')
      await eventually('the run had expired', async () => (await t.text('last')) === undefined)
      await t.start('next', 'paused', 'call')
      await t.start('last', 'paused')
      assert.equal(await t.text('last'), 'start')
      assert.equal(await t.acquire('failed', 'second'), undefined)
      assert.equal(await t.store.delete(t.scope, 'failed'), false)
      assert.deepEqual(await t.listed(), ['last', 'next', 'paused'])
      assert.deepEqual([await t.load('key'), await t.store.listValues(t.scope)], [undefined, []])
      assert.equal(await t.save('new', '1234567', 10), true)
    },
  },
  {
    name: 'paused and interrupted runs expire after keepPausedMs, but not under a lease',
    options: { keepPausedMs: BRIEF_MS },
    async run(t) {
      await t.start('running', 'running')
      await t.start('failed', 'failed')
      await t.start('interrupted', 'running')
      await t.commit('interrupted', '', { release: true })
      await t.start('paused', 'paused')
      await eventually('the run had expired', async () => (await t.text('paused')) === undefined)
      assert.deepEqual(await t.listed(), ['failed', 'running'])
      assert.equal(
        await t.commit('running', '', { runs: [{ runId: 'running', status: 'failed' }], release: true }),
        true,
      )
      assert.equal(await t.text('running'), 'start')
    },
  },
  {
    name: 'a journal is kept as a paused one while any of its runs has not ended',
    options: { keepEndedMs: BRIEF_MS },
    async run(t) {
      await t.start('a', 'paused')
      await t.acquire('a', 'second')
      await t.commit('a', '', { lease: 'second', runs: [{ runId: 'b', status: 'failed' }], release: true })
      await sleep(2 * BRIEF_MS)
      assert.equal(await t.acquire('a', 'third'), 'paused')
      await t.commit('a', '', { lease: 'third', runs: [{ runId: 'a', status: 'succeeded' }], release: true })
      await eventually('both runs had expired', async () => (await t.listed()).length === 0)
    },
  },
]
