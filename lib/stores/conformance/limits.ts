// Checks of the limits that hosts share. Only lower bounds on time are asserted, which a slow machine cannot break.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { SharedLimit } from '../store.js'
import { BRIEF_MS, eventually, times, type Check, type Trial } from './trial.js'

const HOUR_MS = 3_600_000

function ask(t: Trial, limit: Partial<SharedLimit>) {
  const controller = new AbortController()
  const asked = { hasWaited: false, hasSlot: false, abort: () => controller.abort(new Error('gave up')) }
  const whole = { name: t.scope.tool, slots: 1, periodMs: 0, ...limit }
  const slot = t.store.sharedLimits!.take(whole, controller.signal, () => (asked.hasWaited = true))
  const isSettled = slot.then(
    () => (asked.hasSlot = true),
    () => false,
  )
  return Object.assign(asked, {
    slot,
    waits: () => eventually('it was told to wait', async () => asked.hasWaited),
    /** The wait itself need not keep the process alive. */
    async taken() {
      await eventually('it had its slot', () =>
        Promise.race([isSettled.then(() => true), sleep(BRIEF_MS, false)]),
      )
      return slot
    },
  })
}

export const LIMIT_CHECKS: Check[] = [
  {
    name: 'no more calls hold a limit than it has slots, and each keeps its slot for the period',
    async run(t) {
      const limit = { slots: 3, periodMs: BRIEF_MS }
      const [starts, ends]: [number[], number[]] = [[], []]
      await times(12, async () => {
        const release = await ask(t, limit).taken()
        starts.push(performance.now())
        await sleep(5)
        ends.push(performance.now())
        release(true)
      })
      for (const [index, start] of starts.slice(limit.slots).entries())
        assert.ok(start - ends[index]! >= limit.periodMs - 1, `call ${index + limit.slots} started too soon`)
    },
  },
  {
    name: 'a slot that was not used is free at once, and so is the place of a call that gave up',
    async run(t) {
      const limit = { periodMs: HOUR_MS }
      const first = ask(t, limit)
      const release = await first.taken()
      const [second, third] = [ask(t, limit), ask(t, limit)]
      await third.waits()
      assert.deepEqual([first.hasWaited, second.hasSlot, third.hasSlot], [false, false, false])
      second.abort()
      await assert.rejects(second.slot, /gave up/)
      release(false)
      ;(await third.taken())(true)
      ;(await ask(t, { ...limit, name: `${t.scope.tool}2` }).taken())(false)
    },
  },
  {
    name: 'a slot is held for longer than a lease, while its host lives',
    options: { leaseMs: 1000 },
    async run(t) {
      const release = await ask(t, {}).taken()
      const next = ask(t, {})
      await sleep(1300)
      assert.equal(next.hasSlot, false)
      release(true)
      ;(await next.taken())(true)
    },
  },
]
