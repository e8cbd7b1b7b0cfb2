// A program in a sandbox has more of Node than the record sees. A resume must be exact all the same.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { durable, failing, resultIn } from '../../durable/support.js'
import { describeOn } from '../../support/transports.js'

const TOOLS = { note: {}, slow: { execute: () => sleep(150) }, ship: { requireApproval: true } }

describeOn('stdio', 'a replay', (on) => {
  /** Pauses at `ship`, and gives the result and the names of the tools that ran. */
  async function pausedOnce(code) {
    const { run, resume, did } = durable(TOOLS, {}, on)
    const result = resultIn(await resume(failing(await run(code), 'Paused')))
    return { result, did, ran: did.map(([tool]) => tool).join() }
  }

  test("gives Node's own clocks and random numbers again, however they were reached", async () => {
    const code = `const required = require('crypto'), { randomUUID, randomInt } = await import('node:crypto')
      const drawn = [Date.now(), Math.random(), crypto.randomUUID(), randomUUID(), randomInt(1e9), randomInt(5, 7),
        required.randomBytes(70_000).toString('hex').slice(-16), [...required.randomFillSync(new Uint16Array(3), 1, 1)],
        (await require('util').promisify(required.randomBytes)(8)).toString('hex'),
        required.webcrypto.getRandomValues(new Uint32Array(1))[0], require('perf_hooks').performance.now(),
        performance.timeOrigin, String(process.hrtime.bigint()), process.hrtime(), process.uptime(),
        new Intl.DateTimeFormat('en', { second: 'numeric', fractionalSecondDigits: 3 }).format()]
      await external_note(drawn); await external_ship(); return drawn`
    const [first, second] = await Promise.all([pausedOnce(code), pausedOnce(code)])
    assert.deepEqual([first.ran, first.result], ['note,ship', first.did[0][1]])
    assert.ok([5, 6].includes(first.result[5]))
    assert.deepEqual([first.result[7][0], first.result[7][2]], [0, 0])
    for (const at of [1, 2, 3, 6, 8]) assert.notEqual(first.result[at], second.result[at])
  })

  test('waits for the I/O that the program does between its calls', async () => {
    const { ran, result, did } = await pausedOnce(`const fs = await import('node:fs/promises')
      const slow = external_slow()
      await fs.stat('.'); await require('timers/promises').setTimeout(20)
      const at = Date.now(); await external_note({ at }); await slow
      await fs.stat('.'); await new Promise((r) => setTimeout(r, 1))
      await crypto.subtle.digest('SHA-256', new Uint8Array(1e6))
      await external_ship(); return at`)
    assert.deepEqual([ran, result], ['slow,note,ship', did[1][1].at])
  })

  test("leaves Node's refusals of bad arguments as they are", async () => {
    const { result } =
      await on.run(`return [() => require('crypto').randomInt(3, 1), () => require('crypto').randomBytes(-1)]
      .map((draw) => { try { draw() } catch (error) { return error.code } })`)
    assert.deepEqual(result, ['ERR_OUT_OF_RANGE', 'ERR_OUT_OF_RANGE'])
  })
})
