import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import { deferred, runThrough } from '../support/mcp.js'
import { command, gateway, nodeServer, referenceServer, scratch } from './command.js'

test('the reference servers read 30 files, total them and store ten entities, in one call', async (t) => {
  const write = scratch(t)
  for (let n = 1; n <= 30; n++) write(`order-${n}.json`, { customer: `c${n % 10}`, amount: n })
  const store = join(write.folder, 'memory.jsonl')
  const mcpServers = {
    files: referenceServer('filesystem', write.folder),
    memory: { ...referenceServer('memory'), env: { MEMORY_FILE_PATH: store } },
  }
  const { client } = await gateway(t, write('config.json', { mcpServers }))
  assert.deepEqual(
    (await client.listTools()).tools.map((tool) => tool.name),
    ['execute_typescript'],
  )

  const outcome = await runThrough(
    client,
    `const found = await external_files_search_files({ path: ${JSON.stringify(write.folder)}, pattern: 'order-*' })
    const files = await Promise.all(found.content.split('\\n').map((path) => external_files_read_text_file({ path })))
    const totals: Record<string, number> = {}
    for (const { customer, amount } of files.map((file) => JSON.parse(file.content))) {
      totals[customer] = (totals[customer] ?? 0) + amount
    }
    await Promise.all(Object.entries(totals).map(([name, total]) =>
      external_memory_create_entities({ entities: [{ name, entityType: 'customer', observations: [String(total)] }] })))
    return Object.values(totals).reduce((a, b) => a + b)`,
  )
  assert.deepEqual(outcome, { success: true, result: 465, runId: outcome.runId, logs: [] })
  const stored = readFileSync(store, 'utf8').trim().split('\n')
  assert.equal(new Set(stored.map((line) => JSON.parse(line).name)).size, 10)
})

test("a server's exit code is reported, also when its pipe breaks first", async (t) => {
  // It takes one request, and ends only a while after it has stopped reading.
  const script = `const { closeSync, readSync } = require('node:fs')
    const line = Buffer.alloc(10_000)
    const { id, method } = JSON.parse(line.toString('utf8', 0, readSync(0, line)))
    closeSync(0)
    const greeting = { result: { protocolVersion: '2025-06-18', capabilities: { tools: {} } } }
    const answer = method === 'initialize' ? greeting : { error: { code: -32601, message: 'Method not found' } }
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
    setTimeout(() => process.exit(7), 100)`
  const write = scratch(t)
  const mcpServers = { deaf: { command: process.execPath, args: [write('deaf.cjs', script)] } }
  const { stderr } = await command(['types', '-c', write('config.json', { mcpServers })])
  assert.match(stderr, /"deaf" did not start: it exited with code 7/)
})

test('a gateway to unreliable servers', async (t) => {
  const mcpServers = {
    odd: {
      ...nodeServer('fixture-server.js'),
      env: { TOKEN: 'is ${SECRET}' },
      requireApproval: ['wipe'],
      disabledTools: ['pid'],
    },
    missing: { command: 'no-such-command-anywhere' },
    dead: { command: process.execPath, args: ['-e', 'console.error("bad key"); process.exit(7)'] },
  }
  let answer
  const { client, stderr } = await gateway(t, scratch(t)('config.json', { mcpServers }), {
    onElicit: () => answer,
    env: { SECRET: 'hush', no_proxy: 'localhost' },
  })
  const run = (code) => runThrough(client, code)

  await t.test('it serves what works and reports the rest', async () => {
    const [{ description }] = (await client.listTools()).tools
    assert.match(description, /external_odd_env[^]*unavailable.*missing, dead/)
    assert.doesNotMatch(description, /odd_pid/)
    const { result } = await run('return [await external_odd_same_name(), await external_odd_same_name_2()]')
    assert.deepEqual(result, ['dash', 'underscore'])
    assert.match(stderr(), /"missing" did not start: the command "no-such-command-anywhere" was not found/)
    assert.match(stderr(), /\[dead\] bad key[^]*"dead" did not start: it exited with code 7/)
    assert.equal((await run('return external_odd_broken({ a: 1 })')).result, 'called')
  })

  await t.test('a server gets its own variables, those for a proxy, and no others', async () => {
    const { result } = await run(
      'return ["TOKEN", "SECRET", "no_proxy"].map((name) => external_odd_env({ name }))',
    )
    assert.deepEqual(result, ['is hush', 'unset', 'localhost'])
  })

  await t.test("approvals and a server's own questions reach the user", async () => {
    answer = { action: 'decline' }
    assert.equal((await run('return external_odd_wipe()')).error.name, 'ApprovalError')
    answer = { action: 'accept', content: { colour: 'teal' } }
    assert.equal((await run('return external_odd_wipe()')).result, 'wiped')
    assert.deepEqual((await run('return external_odd_ask()')).result, answer)
  })

  await t.test('it rebuilds when a list changes, with search once the catalog is large', async () => {
    const changed = deferred()
    client.setNotificationHandler(ToolListChangedNotificationSchema, changed.resolve)
    assert.equal((await run('return external_odd_grow()')).result, 'grown')
    await changed.promise
    assert.equal((await client.listTools()).tools[1].name, 'execute_typescript_search')
    assert.equal((await run('return external_odd_extra99()')).result, 'extra 99')
  })

  await t.test('it outlives a server that crashes', async () => {
    assert.match((await run('await external_odd_crash()')).error.message, /stopped during the call/)
    assert.equal((await run('return external_odd_same_name()')).result, 'dash')
  })
})
