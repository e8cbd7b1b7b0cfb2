// Runs that pause because the client cannot ask, and `codemode-isolate runs`.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { command, gateway, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

async function setUp(t, codeMode, client) {
  const web = rawHttpServer()
  const mcpServers = { web: { url: (await listen(t, web.handle)).origin, requireApproval: ['put'] } }
  const config = scratch(t)('config.json', { mcpServers, codeMode })
  return {
    web,
    runs: (...args) => command(['runs', ...args, '-c', config]),
    ...(await gateway(t, config, client)),
  }
}

test('a terminal decides a paused run, and the model fetches its outcome', async (t) => {
  const { web, runs, client, run } = await setUp(t, { store: 'state/runs.db' })
  const fetchOutcome = async (runId) =>
    (await client.callTool({ name: 'execute_typescript_outcome', arguments: { runId } })).content[0].text
  const { runId, pending, error } = await run(`await external_web_get() // \u001b[2J
    return Promise.all(['a', 'b', 'c'].map((key) => external_web_put({ key }).catch((error) => error.message)))`)
  assert.match(
    error.message,
    new RegExp(`codemode-isolate runs approve ${runId} --config .*execute_typescript_outcome`),
  )
  assert.equal(pending.length, 3)

  const [listed, shown, stray] = await Promise.all([
    runs('list'),
    runs('show', runId),
    runs('approve', runId, 'other'),
  ])
  assert.match(listed.stdout, new RegExp(`^${runId}  paused`))
  assert.match(
    shown.stdout,
    /\/\/ \\u001b\[2J[^]*done +read +web_get[^]*pending +write +web_put \{"key":"c"\}/,
  )
  assert.match(stray.stderr, /has no pending call "other"/)
  assert.deepEqual(web.writes, [])

  assert.equal((await runs('deny', runId, pending[1].callId, '--reason', 'Too much')).code, 0)
  assert.equal(JSON.parse(await fetchOutcome(runId)).pending.length, 2)
  assert.equal((await runs('approve', runId)).code, 0)
  assert.match(JSON.parse(await fetchOutcome(runId)).result.join('|'), /^ok\|.*Too much.*\|ok$/)
  assert.match((await runs('approve', runId)).stderr, /its status is succeeded/)
  assert.deepEqual(web.writes, ['a', 'c'])
  assert.match(await fetchOutcome('other'), /There is no run/)
})

test('runs are listed with their error, found by the start of their id, audited and erased', async (t) => {
  const { runs, run } = await setUp(t, { store: 'runs.db' })
  const { runId } = await run('await external_web_put({ key: "a" }); throw new RangeError("too far")')
  const short = runId.slice(0, 6)
  await runs('approve', short, '--by', 'finance')
  const [listed, shown, later] = await Promise.all([
    runs('list'),
    runs('show', short),
    runs('list', '--since', '2999-01-01'),
  ])
  assert.match(listed.stdout, /failed .* local {2}1 write {2}RangeError: too far/)
  assert.match(shown.stdout, /Decisions:\n.* approved by finance: call /)
  assert.equal(later.stdout, '')
  assert.equal((await runs('erase', 'local')).code, 0)
  assert.match((await runs('show', short)).stderr, /There is no run/)
})

test('a run that paused in PostgreSQL is decided too', needsPostgres, async (t) => {
  const postgres = await startPostgres()
  t.after(() => postgres.stop())
  const { web, runs, run } = await setUp(t, { store: postgres.url })
  const { runId } = await run('return external_web_put({ key: "a" })')
  assert.equal((await runs('approve', runId)).stdout, 'ok\n')
  assert.deepEqual(web.writes, ['a'])
})

for (const kind of ['SDK 1', '2026-07-28']) {
  test(`a server's parallel writes are one question, and still take turns (${kind})`, async (t) => {
    const questions = []
    let answer = { action: 'accept' }
    const onElicit = ({ message }) => (questions.push(message), answer)
    const { web, run } = await setUp(t, {}, { kind, onElicit })
    const keys = Array.from({ length: 40 }, (_, key) => key)
    const together = `await Promise.all([${keys}].map((key) => external_web_put({ key })))`
    assert.equal((await run(together)).error, undefined)
    assert.deepEqual(
      questions.splice(0).map((text) => text.match(/"key"/g).length),
      [40],
    )
    assert.deepEqual(web.writes.splice(0), keys)

    answer = { action: 'accept', content: { remaining: true } }
    assert.equal((await run(`for (const key of [${keys}]) await external_web_put({ key })`)).error, undefined)
    assert.deepEqual([questions.splice(0).length, web.writes.splice(0)], [1, keys])

    answer = { action: 'decline' }
    assert.equal((await run(together)).error.name, 'ApprovalError')
    assert.deepEqual([questions.length, web.writes], [1, []])
  })
}

test('without a store that a terminal can reach, the call is refused instead', async (t) => {
  const { runs, run } = await setUp(t, {})
  const [{ error }, listed] = await Promise.all([run('await external_web_put()'), runs('list')])
  assert.equal(error.name, 'ApprovalError')
  assert.match(error.message, /codeMode\.store/)
  assert.match(listed.stderr, /has no codeMode\.store/)
})

test('a server that is down holds up only the runs that use it', async (t) => {
  const web = rawHttpServer()
  const mcpServers = {
    web: { url: (await listen(t, web.handle)).origin, requireApproval: ['put'] },
    other: { command: '${UNSET_FOR_THIS_TEST}' },
  }
  const write = scratch(t)
  const config = write('config.json', { mcpServers, codeMode: { store: 'runs.db' } })
  const code = `await searchTools('put'); await saveValue('k', 1); await loadValue('k')
    await external_web_put({ key: 'a' }); return (await searchTools('put'))[0].name`
  const { runId } = JSON.parse((await command(['run', '-', '--json', '-c', config], code)).stdout)

  const down = write('down.json', { mcpServers: { web: mcpServers.other }, codeMode: { store: 'runs.db' } })
  const refused = await command(['runs', 'approve', runId, '-c', down])
  assert.match(refused.stderr, /Nothing was decided, as the run uses web_put\./)
  const approved = await command(['runs', 'approve', runId, '-c', config])
  assert.deepEqual([approved.stdout, web.writes], ['external_web_put\n', ['a']], approved.stderr)
})

test('more runs than one page are listed', async (t) => {
  const write = scratch(t)
  const config = write('config.json', { codeMode: { store: 'runs.db' } })
  const store = new SqliteStore(join(write.folder, 'runs.db'))
  const { tool } = createCodeMode({ tools: { put: { execute: () => 'ok' } }, store })
  for (let key = 0; key < 101; key++) await tool.execute({ code: `return external_put({ key: ${key} })` })
  await store.close()
  const listed = JSON.parse((await command(['runs', 'list', '--json', '-c', config])).stdout)
  assert.deepEqual([listed.length, new Set(listed.map(({ runId }) => runId)).size], [101, 101])
})
