// What every transport says of the writes of a failed run.
import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { assertFailure, toolsOf } from './checks.js'

const never = () => new Promise(() => {})
const statesOf = ({ outcome }) => Object.fromEntries(outcome.writes.map(({ tool, state }) => [tool, state]))
const callEach = (tools) =>
  `${Object.keys(tools)
    .map((id) => `await external_${id}().catch(() => {});`)
    .join('')} throw 1`

export const writes = {
  async 'a-write-is-done-once-its-tool-has-returned'(run) {
    async function* brokenOff() {
      yield 1
      throw new Error('no')
    }
    const tools = {
      json: { outputSchema: { type: 'number' }, execute: () => 'text' },
      zod: { outputSchema: z.number(), execute: async () => 'text' },
      unwritable: { execute: () => () => {} },
      stream: { execute: () => Readable.from(brokenOff()) },
      generator: { execute: brokenOff },
      throws: { execute: () => Promise.reject(new Error('no')) },
      unsure: { execute: () => Promise.reject(Object.assign(new Error('lost'), { unknownOutcome: true })) },
      invalid: { inputSchema: z.string(), execute: assert.fail },
      context: { inputSchema: {}, contextSchema: z.string(), execute: assert.fail },
      denied: { requireApproval: true, execute: assert.fail },
      huge: { execute: () => 'x'.repeat(2000) },
    }
    const ran = await run(callEach(tools), { tools, limits: { maxToolResultBytes: 1000 } })
    assertFailure(ran, 'LimitError', /maxToolResultBytes/)
    assert.deepEqual(statesOf(ran), {
      ...{ json: 'done', zod: 'done', unwritable: 'done', stream: 'done', huge: 'done' },
      ...{ generator: 'failed', throws: 'failed', unsure: 'unknown' },
    })
  },
  async 'a-bad-reply-starts-no-further-write'(run) {
    for (const [fields, limits] of [[{ serial: true }], [{}, { maxConcurrentCalls: 1 }]]) {
      let started = 0
      const tools = toolsOf(
        { write: () => (started++, delay(10, 'text')) },
        { ...fields, outputSchema: { type: 'number' } },
      )
      const ran = await run('await Promise.all([1, 2, 3].map((n) => external_write({ n })))', {
        tools,
        limits,
      })
      assertFailure(ran, 'ValidationError', /output schema/)
      await delay(20)
      assert.deepEqual([started, ran.outcome.writes.length], [1, 1])
    }
  },
  async 'a-call-that-waits-for-approval-is-skipped'(run) {
    const statuses = []
    let signal
    const ran = await run('external_pay(); await external_sleep({ ms: 10 }); throw 1', {
      tools: toolsOf({ pay: assert.fail }, { requireApproval: true }),
      onApproval: ({ abortSignal }) => ((signal = abortSignal), never()),
      onEvent: ({ type, tool, status }) => type === 'result' && tool === 'pay' && statuses.push(status),
    })
    assert.deepEqual(ran.outcome.calls.find(({ tool }) => tool === 'pay').status, 'skipped')
    assert.deepEqual([statuses, statesOf(ran), signal.aborted], [['skipped'], { sleep: 'done' }, true])
  },
}
