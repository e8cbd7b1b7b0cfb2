// The gateway's jobs: the outcome tool, `runs signal` and `runs cancel`, and a restart.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually } from '../support/mcp.js'
import { command, gateway, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

async function setUp(t, server) {
  const web = rawHttpServer()
  const mcpServers = { web: { url: (await listen(t, web.handle)).origin, ...server } }
  const config = scratch(t)('config.json', { mcpServers, codeMode: { store: 'runs.db' } })
  return { web, config, runs: (...args) => command(['runs', ...args, '-c', config]) }
}

const outcomeOf = async (client, runId) =>
  JSON.parse(
    (await client.callTool({ name: 'execute_typescript_outcome', arguments: { runId } })).content[0].text,
  )

test('a job outlasts its gateway, takes a signal from a terminal, and is woken by the next', async (t) => {
  const { web, config, runs } = await setUp(t)
  const first = await gateway(t, config)
  const { runId, error } = await first.run(
    `await external_web_put({ key: 'a' }); const { key } = await waitFor('next'); await external_web_put({ key }); return key`,
  )
  assert.match(error.message, /Do not poll.* call execute_typescript_outcome/)
  const other = await first.run(`await waitFor('never')`)
  await first.client.close()

  const [broken, sent, cancelled] = await Promise.all([
    runs('signal', runId, 'next', '{key: b}'),
    runs('signal', runId.slice(0, 8), 'next', '{"key": "b"}'),
    runs('cancel', other.runId),
  ])
  assert.deepEqual([broken.code, sent.code, cancelled.code, web.writes], [2, 0, 0, ['a']])
  assert.match(broken.stderr, /Nothing was sent, as the data must be JSON/)

  const { client } = await gateway(t, config)
  await eventually(() => web.writes.length === 2)
  assert.deepEqual([(await outcomeOf(client, runId)).result, web.writes], ['b', ['a', 'b']])
  assert.match((await outcomeOf(client, other.runId)).error.message, /cancelled/)
  assert.equal((await runs('signal', runId, 'next')).code, 1)
})

test('a job that a terminal approves goes on in the gateway', async (t) => {
  const { web, config, runs } = await setUp(t, { requireApproval: ['put'] })
  const { client, run } = await gateway(t, config)
  const { runId } = await run(`await external_web_put({ key: 'a' }); return waitFor('go')`)
  const approved = await runs('approve', runId)
  assert.deepEqual([approved.code, web.writes], [0, ['a']])
  assert.match(approved.stderr, /It goes on in any running .* mcp --config/)
  await runs('signal', runId, 'go', '[7, 9007199254740993]')
  assert.deepEqual((await outcomeOf(client, runId)).result, [7, '9007199254740993'])
})
