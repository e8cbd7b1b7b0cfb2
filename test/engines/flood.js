// A flood of calls must not pile up in a host that cannot read them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openTransport } from '../support/transports.js'

const BLOCK_MS = 1000
const CALLS = 20

export function testFlood(name) {
  test('a flood of calls waits for a blocked host, and then arrives whole', async (t) => {
    const { transport, run } = openTransport(name)
    t.after(() => transport.close())
    let unblockedAt
    const block = () => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BLOCK_MS)
      unblockedAt = Date.now()
    }
    const { result, error } = await run(
      `const file = 'x'.repeat(1e6)
      external_block()
      const calls = Array.from({ length: ${CALLS} }, () => external_measure({ file }))
      return { sentAt: Date.now(), lengths: await Promise.all(calls) }`,
      { tools: { block: { execute: block }, measure: { execute: ({ file }) => file.length } } },
    )
    assert.equal(error, undefined)
    assert.deepEqual(result.lengths, Array(CALLS).fill(1e6))
    assert.ok(
      result.sentAt >= unblockedAt,
      `all was sent ${unblockedAt - result.sentAt} ms before the host read`,
    )
  })
}
