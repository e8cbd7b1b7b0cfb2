// Tools from OpenAPI in runs that end early or are retried.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'
import { FLAKY_DOCUMENT, startFlakyApi } from '../../../bench/lib/flaky-api.js'
import { gate, runProgram } from '../../support/code-mode.js'
import { answer, documentOf, operation, parameter, served, STRING } from './support.js'

const document = documentOf({
  '/plain': { post: operation('plain') },
  '/keyed': { post: operation('keyed', { parameters: [parameter('Idempotency-Key', 'header', STRING)] }) },
})

for (const [id, statuses, state] of [
  ['plain', [429], 'failed'],
  ['keyed', [500, 429], 'unknown'],
]) {
  test(`a write that waits after ${statuses.join(' and ')} when its program throws is ${state}`, async (t) => {
    const { tools, requests } = await served(t, document, (_request, response, number) =>
      answer(response, statuses[number - 1], {}, statuses[number - 1] === 429 && { 'retry-after': '20' }),
    )
    const refused = gate()
    const execute = (...args) =>
      tools[id].execute(...args).catch((error) => {
        if (error.status === 429) setImmediate(refused.open)
        throw error
      })
    const { error, writes } = await runProgram(
      {
        tools: {
          [id]: { ...tools[id], execute },
          refusal: { readOnly: true, execute: () => refused.opened },
        },
      },
      `external_${id}(); await external_refusal(); throw new Error('stop')`,
    )
    assert.deepEqual([error.message, writes[0].state, requests.length], ['stop', state, statuses.length])
  })
}

test('a retry of 40 refunds repeats none, not even those whose outcome is unknown', async (t) => {
  const api = await startFlakyApi({ calls: 20, perMs: 100, failsEvery: 17 })
  t.after(api.close)
  const tools = await toolsFromOpenApi(FLAKY_DOCUMENT, { baseUrl: api.url })
  const { tool } = createCodeMode({ tools, store: new MemoryStore() })
  const refunds = 'Array.from({ length: 40 }, (_, id) => external_refund({ id }))'

  const { runId } = await tool.execute({ code: `await Promise.all(${refunds})` })
  const { result } = await tool.execute({
    retryOf: runId,
    code: `return (await Promise.allSettled(${refunds})).flatMap(({ reason }, id) => (reason ? id : []))`,
  })
  const sorted = (ids) => ids.toSorted((a, b) => a - b)
  assert.deepEqual(sorted(api.refunded), [...Array(40).keys()])
  assert.deepEqual(result, sorted(api.failed))
})

test('credentials that a server quotes do not reach the journal', async (t) => {
  const respond = ({ headers }, response, number) => answer(response, number === 1 ? 200 : 401, headers)
  const { tools } = await served(t, document, respond, { headers: { authorization: 'Bearer 0123456789' } })
  const store = new MemoryStore()
  const commit = t.mock.method(store, 'commit')
  await runProgram({ tools, store }, 'await external_plain(); await external_plain()')
  const journal = Buffer.concat(commit.mock.calls.map(({ arguments: [{ bytes }] }) => bytes)).toString()
  assert.match(journal, /Bearer \[redacted\]/)
  assert.doesNotMatch(journal, /0123456789/)
})
