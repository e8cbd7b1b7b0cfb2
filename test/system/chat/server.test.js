// The chat example's server: its settings, and requests that its page would not send.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { recordingServer } from '../../sources/openapi/support.js'
import { needsPostgres, query, startPostgres } from '../../support/postgres.js'
import { eventually } from '../../support/mcp.js'
import { startChatServer } from './support.js'

const DAMAGED = ['A-1041', 'A-1043', 'A-1045', 'A-1047']

function approvalOf({ entries }) {
  const { pending } = entries.at(-1).outcome
  return { decisions: Object.fromEntries(pending.map(({ callId }) => [callId, true])) }
}

test('wrong requests are refused, and an approval that is sent twice pays once', async (t) => {
  const server = await startChatServer(t)
  const approval = approvalOf(await server.turn({ text: 'Refund' }))
  for (const [status, ...request] of [
    [409, { text: 'Never mind' }],
    [409, approval, { chat: 'another' }],
    [404, approval, { chat: '..%2Fone' }],
    [415, approval, { type: 'text/plain' }],
    [400, '{'],
    [400, { text: ' ' }],
    [400, { decisions: { a: 'yes' } }],
  ])
    assert.equal((await server.post(...request)).status, status, JSON.stringify(request))
  assert.deepEqual(server.refundedOrders(), [])

  const both = await Promise.all([server.post(approval), server.post(approval)])
  await Promise.all(both.map((response) => response.text()))
  assert.deepEqual(both.map(({ status }) => status).sort(), [200, 409])
  await server.settled()
  assert.deepEqual(server.refundedOrders(), DAMAGED)
})

test('after a SIGTERM while it pays, the next server finishes the run with no page open', async (t) => {
  const server = await startChatServer(t)
  await server.post(approvalOf(await server.turn({ text: 'Refund' })))
  await server.settled(
    ({ entries }) =>
      entries.at(-1).calls?.some(({ tool, status }) => tool === 'refund' && status !== 'skipped') ?? true,
  )
  await server.kill('SIGTERM')
  await server.start()
  await eventually(() => server.refundedOrders().length === DAMAGED.length)
  assert.match((await server.settled()).entries.at(-1).text, /I refunded \$185\.00/)
  assert.deepEqual(server.refundedOrders(), DAMAGED)
})

test('with DATABASE_URL, a paused run is in PostgreSQL and outlives the server', needsPostgres, async (t) => {
  const postgres = await startPostgres()
  t.after(() => postgres.stop())
  const server = await startChatServer(t, { DATABASE_URL: postgres.url })
  const approval = approvalOf(await server.turn({ text: 'Refund' }))
  assert.notDeepEqual(await query(postgres.url, 'SELECT 1 FROM pg_stat_user_tables'), [])
  await server.kill()
  await server.start()
  assert.match((await server.turn(approval)).entries.at(-1).text, /I refunded \$185\.00/)
  assert.deepEqual(server.refundedOrders(), DAMAGED)
})

test("with MODEL, the gateway's programs run, and its failure is shown and loses nothing", async (t) => {
  const input = JSON.stringify({ code: 'return (await external_listOrders({})).length' })
  const usage = { inputTokens: {}, outputTokens: {} }
  const parts = [
    { type: 'tool-call', toolCallId: '0', toolName: 'execute_typescript', input },
    { type: 'finish', finishReason: { unified: 'tool-calls' }, usage },
  ]
  const { url, requests } = await recordingServer(t, (_request, response, number) => {
    if (number % 2 === 0) return response.writeHead(400).end('{"error":{"message":"Out of credit"}}')
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(parts.map((part) => `data: ${JSON.stringify(part)}\n\n`).join(''))
  })
  const server = await startChatServer(t, {
    MODEL: 'some/model',
    AI_GATEWAY_URL: url,
    AI_GATEWAY_API_KEY: 'test',
  })
  await server.turn({ text: 'How many orders?' })
  const { entries } = await server.turn({ text: 'And now?' })
  const turn = (question) => [question, 7, 'Out of credit']
  assert.deepEqual(
    entries.map(({ text, outcome }) => text ?? outcome.result),
    [...turn('How many orders?'), ...turn('And now?')],
  )
  assert.ok(Object.values(requests[0].headers).includes('some/model'))
  const { prompt } = JSON.parse(requests[3].body)
  assert.match(prompt[0].content, /external_refund/)
  assert.equal(prompt.map(({ role }) => role).join(), 'system,user,assistant,tool,user,assistant,tool')
})
