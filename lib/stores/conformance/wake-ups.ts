// Checks of wake-ups, which jobs need. To show that one does not come, a check waits for a later one.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { DueWakeUp, ListenOptions, WakeUp, WakeUpHandler } from '../store.js'
import { BRIEF_MS, bytesOf, eventually, times, type Check, type Trial } from './trial.js'

const IN_A_YEAR = () => Date.now() + 365 * 86_400_000
const due = (key: string, payload?: unknown): WakeUp => ({ key, atMs: 0, payload })
const add = (t: Trial, wakeUp: WakeUp) => t.store.addWakeUp!(t.scope, wakeUp)
const remove = (t: Trial, key: string) => t.store.removeWakeUp!(t.scope, key)

function listen(t: Trial, handler?: WakeUpHandler, options?: ListenOptions) {
  const heard: DueWakeUp[] = []
  let hasHeardLast = false
  const listener = t.store.listen!(
    t.scope.tool,
    async (wakeUp) => {
      if (wakeUp.key === 'last') return void (hasHeardLast = true)
      heard.push(wakeUp)
      return handler?.(wakeUp)
    },
    options,
  )
  t.listeners.push(listener)
  return {
    heard,
    stop: () => listener.stop(),
    count: (count: number) => eventually(`${count} wake-ups had come`, async () => heard.length >= count),
    /** Stops once all that was due has come, and gives the keys. */
    async finish(): Promise<string[]> {
      await add(t, { key: 'last', atMs: Date.now() + 2 * BRIEF_MS })
      await eventually('the last wake-up had come', async () => hasHeardLast)
      await listener.stop()
      return heard.map(({ key }) => key).sort()
    },
  }
}

export const WAKE_UP_CHECKS: Check[] = [
  {
    name: 'a wake-up comes when it is due, with all that it was given, to a listener of its tool',
    async run(t) {
      const text = 'Łódź \0 \ud800 😀'
      const own = t.elsewhere({ conversation: text })
      const wakeUp = { key: text, atMs: Date.now() + BRIEF_MS, payload: { text, list: [null] } }
      await add(own, wakeUp)
      await add(t, { key: 'later', atMs: IN_A_YEAR() })
      await add(t.elsewhere({ tool: `${t.scope.tool}2` }), due('of another tool'))
      const listener = listen(t)
      await listener.finish()
      assert.deepEqual(listener.heard, [{ ...wakeUp, scope: own.scope, attempt: 1 }])
      assert.deepEqual([await remove(own, text), await remove(t, 'later')], [false, true])
    },
  },
  {
    name: 'a wake-up is replaced by its key, removed, and erased with its scope',
    async run(t) {
      const erased = t.elsewhere({ conversation: 'erased' })
      for (const key of ['put off', 'removed']) await add(t, due(key))
      await add(t, { key: 'put off', atMs: IN_A_YEAR() })
      await add(t, { key: 'brought on', atMs: IN_A_YEAR(), payload: 'old' })
      await times(4, () => add(t, due('brought on', 'new')))
      await add(erased, due('brought on'))
      await t.store.erase!(erased.scope)
      assert.deepEqual([await remove(t, 'removed'), await remove(t, 'removed')], [true, false])
      const listener = listen(t)
      assert.deepEqual(await listener.finish(), ['brought on'])
      assert.equal(listener.heard[0]!.payload, 'new')
    },
  },
  {
    name: 'a commit or an append changes wake-ups if it takes effect, and only then',
    async run(t) {
      await t.start('taken', 'paused', 'call')
      await t.start('a', 'running')
      for (const key of ['stays', 'goes']) await add(t, due(key))
      const refused = { wakeUps: [due('lost')], removeWakeUps: ['stays'] }
      assert.equal(await t.commit('a', '', { ...refused, lease: 'second' }), false)
      assert.equal(
        await t.commit('a', '', { ...refused, runs: [{ runId: 'b', status: 'paused', callKey: 'call' }] }),
        false,
      )
      await t.store.append(t.scope, 'no journal', bytesOf(' lost'), [due('lost')])
      await t.commit('a', ' sleep', { wakeUps: [due('timer'), due('both')], removeWakeUps: ['goes', 'both'] })
      await t.store.append(t.scope, 'journal of a', bytesOf(' signal'), [due('signal')])
      assert.deepEqual(await listen(t).finish(), ['both', 'signal', 'stays', 'timer'])
      assert.equal(await t.text('a'), 'start sleep signal')
    },
  },
  {
    name: 'a wake-up comes again after its handler has thrown, or at the time that it gave',
    options: { leaseMs: 10 * BRIEF_MS },
    async run(t) {
      const errors: unknown[] = []
      const answers = [() => Promise.reject(new Error('not yet')), async () => ({ atMs: 7 }), async () => {}]
      await add(t, due('key', 'payload'))
      const listener = listen(t, () => answers.shift()!(), { onError: (error) => errors.push(error) })
      await listener.count(3)
      await listener.finish()
      assert.deepEqual(
        listener.heard.map(({ atMs, attempt, payload }) => [atMs, attempt, payload]),
        [
          [0, 1, 'payload'],
          [0, 2, 'payload'],
          [7, 1, 'payload'],
        ],
      )
      assert.deepEqual(errors, [new Error('not yet')])
    },
  },
  {
    name: 'what a handler gives does not touch a wake-up that was replaced or removed meanwhile',
    async run(t) {
      for (const key of ['replaced', 'removed']) await add(t, due(key))
      const listener = listen(t, async ({ key, payload }) => {
        if (key === 'removed') return remove(t, key).then(() => ({ atMs: 0 }))
        if (!payload) await add(t, due(key, 'second'))
      })
      await listener.count(3)
      assert.deepEqual(await listener.finish(), ['removed', 'replaced', 'replaced'])
    },
  },
  {
    name: 'listeners share the wake-ups, each within its concurrency',
    async run(t) {
      const keys = Array.from({ length: 20 }, (_, index) => String(index))
      await Promise.all(keys.map((key) => add(t, due(key))))
      let [underWay, most] = [0, 0]
      const handler = async () => {
        most = Math.max(most, ++underWay)
        await sleep(BRIEF_MS / 4)
        underWay--
      }
      const listeners = [1, 2, 3].map(() => listen(t, handler, { concurrency: 2 }))
      const heard = () => listeners.flatMap((each) => each.heard.map(({ key }) => key))
      await eventually('all had come', async () => heard().length >= keys.length)
      await Promise.all(listeners.map((each) => each.stop()))
      assert.deepEqual([heard().sort(), underWay], [keys.sort(), 0])
      assert.ok(most <= 6, `${most} handlers ran at once`)
      assert.deepEqual(await listen(t).finish(), [])
    },
  },
  {
    name: 'a slow handler keeps its wake-up past the lease, and holds up no other',
    options: { leaseMs: 1000 },
    async run(t) {
      await add(t, due('slow'))
      const listener = listen(t, async ({ key }) => {
        if (key !== 'slow') return
        await add(t, { key: 'quick', atMs: Date.now() + 1500 })
        await listener.count(2)
      })
      await listener.count(2)
      assert.deepEqual(await listener.finish(), ['quick', 'slow'])
    },
  },
]
