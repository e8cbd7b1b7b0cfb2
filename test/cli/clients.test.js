// Real clients of both SDKs in front of the reference servers, over stdio and HTTP.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { CLIENT_KINDS, eventually } from '../support/mcp.js'
import { gateway, httpGateway, nodeServer, referenceServer, scratch } from './command.js'

function referenceConfig(write) {
  const mcpServers = {
    files: { ...referenceServer('filesystem', write.folder), requireApproval: 'writes' },
    memory: { ...referenceServer('memory'), env: { MEMORY_FILE_PATH: join(write.folder, 'memory.jsonl') } },
    all: referenceServer('everything', 'stdio'),
  }
  return write('config.json', { mcpServers, codeMode: { startupTimeout: 120_000 } })
}

function user() {
  const asked = { approves: true, messages: [] }
  asked.onElicit = ({ message }) => {
    asked.messages.push(message)
    if (!message.startsWith('Allow')) return { action: 'accept', content: { name: 'teal' } }
    return { action: asked.approves ? 'accept' : 'decline' }
  }
  return asked
}

async function useServers({ client, run }, kind, asked, folder) {
  const path = join(folder, `${kind}.txt`)
  const code = `const sum = await external_all_get_sum({ a: 2, b: 3 })
    await external_files_write_file({ path: ${JSON.stringify(path)}, content: sum })
    await external_memory_create_entities({ entities: [{ name: '${kind}', entityType: 'sum', observations: [sum] }] })
    return (await external_memory_open_nodes({ names: ['${kind}'] })).entities[0].observations[0]`
  asked.approves = false
  assert.equal((await run(code)).error.name, 'ApprovalError')
  assert.equal(existsSync(path), false)
  asked.approves = true
  const { error, result } = await run(code)
  assert.deepEqual([error, result], [undefined, readFileSync(path, 'utf8')])
  assert.match(asked.messages.at(-1), /^Allow files_write_file[^]*is 5/)

  assert.match(JSON.stringify(await run('return external_all_trigger_elicitation_request()')), /teal/)

  const progress = []
  const slow = {
    name: 'execute_typescript',
    arguments: { code: 'await external_all_trigger_long_running_operation({ duration: 0.3, steps: 3 })' },
  }
  const options = { onprogress: (step) => progress.push(step) }
  await (kind === 'SDK 1' ? client.callTool(slow, undefined, options) : client.callTool(slow, options))
  assert.ok(
    progress.some(({ total }) => total === 3),
    JSON.stringify(progress),
  )
}

for (const kind of CLIENT_KINDS) {
  test(`a client (${kind}) over stdio, whose roots reach the servers`, async (t) => {
    const [write, asked] = [scratch(t), user()]
    const root = join(write.folder, 'project')
    mkdirSync(root)
    const served = await gateway(t, referenceConfig(write), {
      kind,
      onElicit: asked.onElicit,
      roots: [pathToFileURL(root).href],
    })
    await eventually(async () =>
      (await served.run('return external_files_list_allowed_directories()')).result.content.includes(root),
    )
    await useServers(served, kind, asked, root)
  })
}

test('clients over HTTP', async (t) => {
  const write = scratch(t)
  const { connect } = await httpGateway(t, referenceConfig(write))
  for (const kind of CLIENT_KINDS) {
    const asked = user()
    await t.test(kind, async () =>
      useServers(await connect({ kind, onElicit: asked.onElicit }), kind, asked, write.folder),
    )
  }

  await t.test('the first 2,048 characters lead to every tool', async () => {
    const { client, run } = await connect()
    const [{ description }] = (await client.listTools()).tools
    const seen = description.slice(0, 2048)
    const { result: names } = await run(/`(return [^`]*)` lists every tool/.exec(seen)[1])
    assert.deepEqual(names, description.match(/(?<=^declare function )external_\w+/gm))
    assert.ok(names.length >= 35 && description.length > 5 * seen.length)
    const { result: found } = await run(
      /`(return describeTools[^`]*)`/.exec(seen)[1].replace('["external_…"]', JSON.stringify(names)),
    )
    assert.deepEqual(
      found.map(({ signature }) => /declare function (\w+)/.exec(signature)[1]),
      names,
    )
    // Each call reaches its tool's own schema, which refuses it, so that none needs to run.
    const { result: errors } = await run(
      `return Promise.all([${names}].map((call) => call(7).catch((error) => error.name)))`,
    )
    assert.deepEqual(new Set(errors), new Set(['ValidationError']))
  })
})

test("a form's time does not count, and the client hears that the run is alive", async (t) => {
  const config = {
    mcpServers: { odd: { ...nodeServer('fixture-server.js'), timeoutMs: 2000 } },
    codeMode: { timeout: 2500 },
  }
  const { client, run } = await gateway(t, scratch(t)('config.json', config), {
    onElicit: () => sleep(2600, { action: 'decline' }),
  })
  await run('return 1')
  let beats = 0
  const { content } = await client.callTool(
    { name: 'execute_typescript', arguments: { code: 'return external_odd_ask()' } },
    undefined,
    { onprogress: () => beats++ },
  )
  assert.deepEqual(JSON.parse(content[0].text).result, { action: 'decline' })
  assert.ok(beats > 0)
})
