// A job as an MCP task, through the SDK's own client.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { openHost } from '../../jobs/support.js'
import { eventually } from '../../support/mcp.js'

async function connect(t, mode, { token = 'ann', capabilities = {} } = {}) {
  const handler = createMcpHandler(createMcpServerFactory(mode))
  const tasks = new TasksClientExtension()
  const versionNegotiation = { mode: { pin: '2026-07-28' } }
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities, versionNegotiation, extensions: [tasks] },
  )
  const authInfo = { token, clientId: 'app', scopes: [] }
  const fetch = (url, init) => handler.fetch(new Request(url, init), { authInfo })
  await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch }))
  t.after(() => client.close().then(handler.close))
  return { tasks, call: (code) => tasks.callTool({ name: 'execute_typescript', arguments: { code } }) }
}

const ended = (tasks, { taskId }) => tasks.waitFor(taskId, { pollIntervalMs: 10 })
const outcomeIn = ({ result }) => JSON.parse(result.content[0].text)

async function signal(mode, taskId, ...rest) {
  const { conversation } = (await mode.runs.list({ all: true })).find(({ runId }) => runId === taskId)
  await mode.runs.signal(taskId, ...rest, { threadId: conversation })
}

test('a quick run is a result, and a long one a task that any host can answer for, to its holder alone', async (t) => {
  const { mode, world } = openHost(t, { conversation: undefined })
  const { call } = await connect(t, mode)
  assert.equal(outcomeIn(await call('return 1')).result, 1)
  const [{ kind, task }, doomed] = [await call(`return waitFor('go')`), await call(`await waitFor('never')`)]
  assert.deepEqual([kind, task.status], ['task', 'working'])

  const stranger = await connect(t, mode, { token: 'bob' })
  await assert.rejects(stranger.tasks.get(task.taskId), /not found/)
  await assert.rejects(stranger.tasks.cancel(task.taskId), /not found/)
  const { tasks } = await connect(t, openHost(t, { world, conversation: undefined }).mode)
  assert.equal((await tasks.get(task.taskId)).status, 'working')
  await signal(mode, task.taskId, 'go', 'late')
  assert.equal(outcomeIn(await ended(tasks, task)).result, 'late')
  await tasks.cancel(doomed.task.taskId)
  assert.equal((await ended(tasks, doomed.task)).status, 'cancelled')
})

test('a task that needs approval asks for input, and an answer decides only what was shown', async (t) => {
  const paid = []
  const tools = { pay: { requireApproval: true, execute: ({ to }) => paid.push(to) } }
  const { mode } = openHost(t, { tools, conversation: undefined })
  const { call, tasks } = await connect(t, mode, { capabilities: { elicitation: {} } })
  const { task } = await call(
    `await waitFor('go'); await external_pay({ to: 'a' }); return external_pay({ to: 'b' }).catch((error) => error.name)`,
  )
  await signal(mode, task.taskId, 'go', null)
  async function question(shows) {
    const asked = await eventually(
      async () => Object.entries((await tasks.get(task.taskId)).inputRequests ?? {})[0],
    )
    assert.match(asked[1].params.message, shows)
    return asked[0]
  }
  const yes = { [await question(/"to": "a"/)]: { action: 'accept', content: {} } }
  await tasks.update(task.taskId, yes)
  const second = await question(/"to": "b"/)
  await tasks.update(task.taskId, yes)
  await tasks.update(task.taskId, { [second]: { action: 'decline' } })
  assert.deepEqual([outcomeIn(await ended(tasks, task)).result, paid], ['ApprovalError', ['a']])
})
