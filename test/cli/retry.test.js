// `codemode-isolate run` after a failure, on a server that keeps its own account.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { command, listen, scratch } from './command.js'
import { rawHttpServer } from './raw-server.js'

const PUT = "await external_web_put({ key: 'a' });"

async function setUp(t, codeMode) {
  const web = rawHttpServer()
  const mcpServers = { web: { url: (await listen(t, web.handle)).origin } }
  const config = scratch(t)('config.json', { mcpServers, codeMode })
  return { web, run: (code, ...options) => command(['run', '-', '-c', config, ...options], code) }
}

test('a second run is stopped, and the options that it prints go on', async (t) => {
  const { web, run } = await setUp(t, { store: 'runs.db' })
  assert.match((await run(`${PUT} null.x`)).stderr, /run it again with --retry-of [\w-]+\./)
  const mended = "await external_web_put({ key: 'a', note: 'new' }); return external_web_put({ key: 'b' })"
  const stopped = await run(mended)
  const [, options] =
    /^- If the earlier.*: (--retry-of \S+ --skip web_put)$/m.exec(stopped.stderr) ??
    assert.fail(stopped.stderr)
  const { code, stderr } = await run(mended, ...options.split(' '))
  assert.deepEqual([stopped.code, code], [1, 0], stderr)
  assert.deepEqual(web.writes, ['a', 'b'])
})

test('without a store, no retry is offered or tried', async (t) => {
  const { run } = await setUp(t, {})
  const failed = JSON.parse((await run(`${PUT} null.x`, '--json')).stdout)
  assert.equal(failed.runId, undefined)
  assert.match(failed.warnings.at(-1), /^Writes: 1 done.*running it again makes its writes again\.$/)
  const { code, stderr } = await run(PUT, '--retry-of', 'x')
  assert.equal(code, 2)
  assert.match(stderr, /Nothing ran: --retry-of needs codeMode\.store/)
})
