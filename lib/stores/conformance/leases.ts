// Checks that one host at a time holds a journal. The promise that no write starts twice rests on these.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { BRIEF_MS, textOf, times, type Check } from './trial.js'

export const LEASE_CHECKS: Check[] = [
  {
    name: 'a lease keeps others out until it is given up, and is void after that',
    async run(t) {
      await t.start('a', 'running')
      assert.equal(await t.acquire('a', 'second'), 'busy')
      assert.equal(await t.commit('a', ' lost', { lease: 'second', release: true }), false)
      assert.equal(await t.acquire('a', 'first'), 'running')
      await t.commit('a', ' paused', { runs: [{ runId: 'a', status: 'paused' }], release: true })
      assert.equal(await t.commit('a', ' lost'), false)
      assert.equal(await t.commit('a', ' lost', { create: true }), false)
      const taken = await t.store.acquire(t.scope, 'a', 'second')
      assert.ok(typeof taken === 'object')
      assert.deepEqual([taken.run.status, textOf(taken.bytes)], ['paused', 'start paused'])
      assert.equal(await t.acquire('a', 'first'), 'busy')
    },
  },
  {
    name: 'of many who ask for a lease at once, one gets it',
    async run(t) {
      for (const runId of ['a', 'b', 'c']) {
        await t.start(runId, 'paused')
        const answers = await times(8, (index) => t.acquire(runId, `host ${index}`))
        assert.deepEqual(answers.toSorted(), [...Array(7).fill('busy'), 'paused'])
        const committed = await times(8, (index) => t.commit(runId, '!', { lease: `host ${index}` }))
        assert.deepEqual(
          committed,
          answers.map((answer) => answer === 'paused'),
        )
        assert.equal(await t.text(runId), 'start!')
      }
    },
  },
  {
    name: 'one lease covers all the runs of a journal',
    async run(t) {
      await t.start('a', 'failed')
      await t.acquire('a', 'second')
      await t.commit('a', '', { lease: 'second', runs: [{ runId: 'b', status: 'running' }] })
      assert.deepEqual([await t.acquire('a', 'third'), await t.acquire('b', 'third')], ['busy', 'busy'])
      assert.equal(await t.store.delete(t.scope, 'a'), 'busy')
    },
  },
  {
    name: 'a run that was left running stays interrupted until a holder says otherwise',
    async run(t) {
      await t.start('a', 'running')
      await t.commit('a', '', { release: true })
      assert.deepEqual(
        [await t.listed({ status: 'interrupted' }), await t.listed({ status: 'running' })],
        [['a'], []],
      )
      assert.equal(await t.acquire('a', 'second'), 'interrupted')
      await t.commit('a', '', { lease: 'second', runs: [{ runId: 'b', status: 'running' }] })
      assert.deepEqual([await t.status('a'), await t.status('b')], ['interrupted', 'running'])
      await t.commit('a', '', { lease: 'second', runs: [{ runId: 'a', status: 'running' }] })
      assert.equal(await t.status('a'), 'running')
    },
  },
  {
    name: 'a lease that has lapsed holds until another takes it, and never again',
    options: { leaseMs: BRIEF_MS },
    async run(t) {
      assert.equal(t.store.leaseMs, BRIEF_MS)
      await t.start('a', 'running')
      await t.lapse('a')
      assert.equal(await t.commit('a', ' woke'), true)
      await t.lapse('a')
      assert.equal(await t.acquire('a', 'second'), 'interrupted')
      assert.equal(await t.commit('a', ' lost', { runs: [{ runId: 'a', status: 'failed' }] }), false)
      await sleep(2 * BRIEF_MS)
      assert.equal(await t.commit('a', ' lost'), false)
      assert.deepEqual([await t.text('a'), await t.status('a')], ['start woke', 'interrupted'])
    },
  },
  {
    name: 'whoever takes a lapsed lease sees every commit that its holder was told of',
    options: { leaseMs: BRIEF_MS },
    async run(t) {
      await times(8, async (index) => {
        const runId = String(index)
        await t.start(runId, 'running')
        await t.lapse(runId)
        const [taken, committed] = await Promise.all([
          sleep(index % 2).then(() => t.store.acquire(t.scope, runId, 'second')),
          sleep(1).then(() => t.commit(runId, ' woke')),
        ])
        if (taken === 'busy') assert.equal(committed, true)
        else assert.equal(textOf(taken?.bytes), committed ? 'start woke' : 'start')
      })
    },
  },
  {
    name: 'a commit renews the lease, even one without bytes',
    options: { leaseMs: 5 * BRIEF_MS },
    async run(t) {
      await t.start('a', 'running')
      // A round that a slow machine has stretched past the lease proves nothing.
      for (let round = 0; round < 20; round++) {
        await t.lapse('a')
        const start = Date.now()
        await t.commit('a', '')
        if ((await t.status('a')) === 'running') return
        assert.ok(Date.now() - start >= 4 * BRIEF_MS, 'the lease was not renewed')
      }
      assert.fail('the store never answered within a lease')
    },
  },
  {
    name: 'a holder that wakes up cannot bring a deleted run back',
    options: { leaseMs: BRIEF_MS },
    async run(t) {
      const runs = [
        { runId: 'a', status: 'failed' },
        { runId: 'b', status: 'running' },
      ] as const
      await t.commit('a', 'start', { create: true, runs: [...runs] })
      await t.lapse('b')
      assert.equal(await t.store.delete(t.scope, 'b'), true)
      assert.equal(await t.commit('a', ' lost', { runs: [runs[1]] }), false)
      assert.deepEqual(await t.listed(), ['a'])
    },
  },
]
