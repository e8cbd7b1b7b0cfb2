// What a store promises on every transport.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { gate } from '../support/code-mode.js'
import { seeds, withSeed } from '../support/seeded.js'
import { retryTests } from './retries.js'
import { checkPauses, checkRetries } from './seeded.js'
import { atFirst, durable, failing, lostReply, resultIn } from './support.js'

/** `on` has a transport and its config. Where `recordsChance`, so are time, randomness and order. */
export function durableTests(on, { recordsChance, programs }) {
  retryTests(on)

  test('retries of seeded programs make each write once', async () => {
    for (const seed of seeds(programs)) await withSeed(seed, () => checkRetries(seed, on, { recordsChance }))
  })

  if (recordsChance) {
    test('seeded programs, paused at each call in turn, give what they give unpaused', async () => {
      for (const seed of seeds(programs)) await withSeed(seed, () => checkPauses(seed, on))
    })

    test('a retry does not wait again, and has new randomness past the record', async () => {
      const { run, count } = durable({ pay: {} }, {}, on)
      // Timers that the record has been through take no time, which a short timeout would show.
      const start =
        'await new Promise((r) => setTimeout(r, 30)); const id = crypto.randomUUID(); await external_pay({ id })'
      const failed = await run(`${start}; throw 1`)
      const mended = `${start}; return [id, crypto.randomUUID()]`
      const [kept, fresh] = resultIn(await run(mended, failed))
      assert.deepEqual([kept, count('pay')], [failed.writes[0].args.id, 1])
      assert.equal(new Set([kept, fresh, ...resultIn(await run(mended))]).size, 4)
    })
  }

  test('a pause holds all that can be asked, and undecided calls stay pending', async () => {
    const { run, resume, count } = durable(
      { pay: { requireApproval: true }, log: {} },
      { limits: { maxConcurrentCalls: 2 } },
      on,
    )
    const code = `await external_log()
      return Promise.all(Array.from({ length: 40 }, (_, n) => external_pay({ n }).then(() => 'paid', (e) => e.message)))`
    const paused = failing(await run(code), 'Paused')
    assert.deepEqual(
      paused.pending.map(({ tool, args }) => [tool, args.n]),
      Array.from({ length: 40 }, (_, n) => ['pay', n]),
    )
    const [first, second, ...rest] = paused.pending
    const again = failing(
      await resume(paused, {
        [first.callId]: true,
        [second.callId]: { approved: false, reason: 'too much' },
      }),
      'Paused',
    )
    assert.deepEqual([again.runId, again.pending, count('pay')], [paused.runId, rest, 1])
    const [paid, refused, ...others] = resultIn(await resume(again))
    assert.match(refused, /too much/)
    assert.deepEqual([paid, ...others], Array(39).fill('paid'))
    assert.deepEqual([count('log'), count('pay')], [1, 39])
  })

  test('a retry matches by tool, arguments and occurrence, and warns of writes that it left out', async () => {
    const { run, did } = durable({ pay: {}, ship: {} }, {}, on)
    const failed = await run(`await external_pay({ a: 1, b: { c: 2, d: 3 } }); await external_ship({ a: 1 })
      await external_pay({ a: 1 }); await external_pay({ a: 1 }); throw new Error('bug')`)
    assert.match(JSON.stringify(failed), /retryOf/)
    const outcome = await run(
      `return [await external_pay({ a: 1 }), await external_pay({ b: { d: 3, c: 2 }, a: 1 }), await external_pay({ a: 1 }), await external_pay({ a: 1 })]`,
      failed,
    )
    assert.deepEqual([resultIn(outcome), did.length], [[3, 1, 4, 5], 5])
    assert.deepEqual(outcome.replayed, [{ tool: 'pay', count: 3 }])
    assert.match(outcome.warnings.join(), /ship/)
  })

  test('a failed write runs again, and an unknown one only if it is idempotent', async () => {
    const tools = {
      failed: { execute: atFirst(() => Promise.reject(new Error('no'))) },
      safe: { idempotent: true, execute: atFirst(lostReply) },
      risky: { execute: atFirst(lostReply) },
    }
    const { run, count, callIds } = durable(tools, {}, on)
    const calls = `[${Object.keys(tools).map((id) => `await external_${id}().catch((e) => e.name)`)}]`
    const failed = await run(`${calls}; throw 1`)
    assert.deepEqual(resultIn(await run(`return ${calls}`, failed)), ['ok', 'ok', 'UnknownOutcomeError'])
    assert.deepEqual([count('risky'), callIds.slice(3)], [1, callIds.slice(0, 2)])
  })

  test('the reads of a retry are live, and a write that rests on one that has changed is stopped', async () => {
    const { run, count } = durable({ look: { readOnly: true }, pay: {} }, {}, on)
    const code = 'const before = await external_look(); await external_pay({ before })'
    const stopped = failing(await run(code, await run(`${code}; throw 1`)), 'RepeatError')
    assert.match(stopped.error.message, /^This write: pay\(\{"before":3\}\)$/m)
    assert.equal(count('pay'), 1)
  })

  test('writes in flight may finish when the program throws', async () => {
    // A write starts only once its intent is committed, which no fixed delay is sure to outlast.
    const { open, opened } = gate()
    const { run, count } = durable(
      {
        slow: { execute: (_, { abortSignal }) => (open(), sleep(50, 'late', { signal: abortSignal })) },
        tick: { readOnly: true, execute: () => opened },
      },
      {},
      on,
    )
    const failed = await run('external_slow().catch(() => {}); await external_tick(); throw 1')
    assert.deepEqual(failed.writes, [{ tool: 'slow', args: {}, state: 'done', result: 'late' }])
    assert.deepEqual([resultIn(await run('return external_slow()', failed)), count('slow')], ['late', 1])
  })
}
