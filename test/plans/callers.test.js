// 120 chains of three dependent writes are approved in one question, in each framework and over MCP.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { driverOf } from '../adapters/pausing/shop.js'
import { command, gateway, listen, scratch } from '../cli/command.js'
import { rawHttpServer } from '../cli/raw-server.js'
import { needsNode22 } from '../support/code-mode.js'
import { connectTo, runThrough } from '../support/mcp.js'
import { INVOICES, openMonthEnd } from './month-end.js'
import { assertChains, CHAINS } from './support.js'

const APPROVER = fileURLToPath(new URL('month-end.js', import.meta.url))
process.env.MASTRA_TELEMETRY_DISABLED = '1'

const root = mkdtempSync(join(tmpdir(), 'plans-'))
after(() => rmSync(root, { recursive: true, force: true }))
const newDirectory = () => mkdtempSync(join(root, 'shop-'))
const writesOf = (shop) => shop.logged().filter((line) => line !== 'model')

for (const framework of ['mastra', 'langgraph', 'tanstack', 'ai-sdk', 'openai-agents']) {
  test(`${framework}: another process approves the plan`, needsNode22, async () => {
    const directory = newDirectory()
    const shop = openMonthEnd(directory)
    const plan = await (await driverOf(framework, shop)).start()
    assert.deepEqual([plan.length, writesOf(shop)], [360, []])
    shop.save('plan', plan)
    const { stdout } = await promisify(execFile)(process.execPath, [APPROVER, framework, directory])
    assert.deepEqual([JSON.parse(stdout), shop.load('shown').result], [[], 'done'])
    assertChains(writesOf(shop), INVOICES)
  })
}

test('MCP: the user gets one short question', async (t) => {
  const shop = openMonthEnd(newDirectory())
  const questions = []
  const client = await connectTo(t, createMcpServerFactory(shop.mode)(), (question) => {
    questions.push(question.params?.message ?? question.message)
    return { action: 'accept', content: {} }
  })
  assert.equal((await runThrough(client, CHAINS)).result, 'done')
  assertChains(writesOf(shop), INVOICES)
  assert.equal(questions.length, 1)
  assert.match(
    questions[0],
    /plan of 360 calls[^]*createNote: 120 calls[^]*"amount": 1212, from 10.1 to 10.1[^]*sendMail: 120/,
  )
  assert.ok(questions[0].length < 2000)
})

test('the gateway: the model and `runs show` get the groups, and a terminal approves', async (t) => {
  const web = rawHttpServer()
  const mcpServers = { web: { url: (await listen(t, web.handle)).origin } }
  const config = scratch(t)('config.json', { mcpServers, codeMode: { store: 'runs.db', approval: 'plan' } })
  const { run } = await gateway(t, config)
  const { runId, plan, pendingOmitted } = await run(
    'for (let n = 1; n <= 20; n++) await external_web_put({ n }); return 1',
  )
  assert.deepEqual(
    [plan.groups[0].count, plan.groups[0].totals.n.sum, pendingOmitted, web.writes],
    [20, 210, 10, []],
  )
  const { stdout } = await command(['runs', 'show', runId, '-c', config])
  assert.match(stdout, /A plan of 20 calls[^]*web_put: 20 calls\n {2}total of "n": 210/)
  assert.equal((await command(['runs', 'approve', runId, '-c', config])).code, 0)
  assert.equal(web.writes.length, 20)
})

test('the gateway: another process approves 120 chains, and each gets its real ids', async (t) => {
  const web = rawHttpServer()
  let notes = 0
  function handle(request, response, body) {
    if (body?.includes('"name":"say"')) notes++
    return web.handle(request, response, body)
  }
  const mcpServers = { web: { url: (await listen(t, handle)).origin } }
  const config = scratch(t)('config.json', { mcpServers, codeMode: { store: 'runs.db', approval: 'plan' } })
  const { run } = await gateway(t, config)
  const { runId } = await run(`for (let n = 1; n <= 120; n++) {
    const result = JSON.stringify({ content: [], structuredContent: { id: 5000 + n, number: 'CN-' + n } })
    const note = await external_web_say({ text: '{"jsonrpc":"2.0","id":ID,"result":' + result + '}' })
    await external_web_put({ key: note.id })
    await external_web_put({ key: 'Your note is ' + note.number })
  }`)
  assert.deepEqual([notes, web.writes], [0, []])
  assert.equal((await command(['runs', 'approve', runId, '-c', config])).code, 0)
  assert.deepEqual(
    [notes, web.writes],
    [120, INVOICES.flatMap(({ id }) => [5000 + id, `Your note is CN-${id}`])],
  )
})
