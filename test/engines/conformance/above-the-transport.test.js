// The run and its clock hold whatever a workspace, a subclass or someone else's transport does.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  createCodeMode,
  LocalSandbox,
  ProcessCodeModeTransport,
  StdioCodeModeTransport,
} from 'codemode-isolate'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'

const foreign = (run) => ({ requiresSandbox: false, run })
const execute = (config, transport, code, context) =>
  createCodeMode(config, transport).tool.execute({ code }, context)

test('resolveSandbox is under the timeout and the abort, and a late sandbox runs nothing', async () => {
  const transport = { run: assert.fail }
  const late = sleep(150, new LocalSandbox())
  const workspace = { resolveSandbox: () => late }
  assert.equal(
    (await execute({ tools: {}, timeout: 20 }, transport, '1', { workspace })).error.name,
    'TimeoutError',
  )

  const controller = new AbortController()
  const resolveSandbox = () => (controller.abort(), new Promise(() => {}))
  const context = { workspace: { resolveSandbox }, abortSignal: controller.signal }
  assert.equal(
    (await execute({ tools: {} }, new StdioCodeModeTransport(), '1', context)).error.name,
    'AbortError',
  )
  await late
})

test('a foreign transport that returns with calls still queued gives no clean success', async () => {
  let started = 0
  const tools = { write: { execute: () => sleep(5, ++started) } }
  const transport = foreign(async ({ dispatch }) => {
    for (let n = 0; n < 5; n++) dispatch('write', { n }).catch(() => {})
    return { success: true, result: 'done' }
  })
  const outcome = await execute({ tools, limits: { maxConcurrentCalls: 2 } }, transport, '1')
  const atTheEnd = started
  await sleep(30)
  assert.equal(started, atTheEnd)
  assert.ok(started === 5 || !outcome.success || outcome.warnings?.length > 0, JSON.stringify(outcome))
})

test("a foreign transport's failure has writes, and its logs are cut to the limits", async () => {
  const transport = foreign(async ({ dispatch }) => {
    await dispatch('write', { n: 1 })
    return { success: false, error: { message: 'no' }, logs: ['a', 'b', 'c'] }
  })
  const outcome = await execute(
    { tools: { write: { execute: () => 2 } }, limits: { maxLogLines: 2 } },
    transport,
    '1',
  )
  assert.deepEqual(outcome.writes, [{ tool: 'write', args: { n: 1 }, state: 'done', result: 2 }])
  assert.deepEqual(outcome.logs, ['a', '[code mode logs truncated]'])
})

for (const Base of [ProcessCodeModeTransport, QuickJsCodeModeTransport, StdioCodeModeTransport]) {
  /** Runs two calls through a subclass that passes `change(options)` on, and gives the replies and what ran. */
  async function through(change) {
    const transport = new (class extends Base {
      run(options) {
        return super.run({ ...options, ...change(options) })
      }
    })()
    const ran = []
    const toolOf = (id) => ({ execute: (args) => (ran.push(id), args) })
    const config = {
      tools: { read: toolOf('read'), drop: toolOf('drop') },
      sandbox: transport.requiresSandbox ? new LocalSandbox() : undefined,
    }
    const code = 'return [await external_read({ n: 1 }), await external_drop().catch((e) => e.name)]'
    const { result, error } = await execute(config, transport, code)
    await transport.close()
    return [error ?? result, ran]
  }

  test(`a subclass of ${Base.name} can narrow toolIds`, async () => {
    assert.deepEqual(await through(() => ({ toolIds: ['read'] })), [[{ n: 1 }, 'NotAllowedError'], ['read']])
  })

  test(`a subclass of ${Base.name} can guard dispatch`, async () => {
    const guard = ({ dispatch }) => ({
      dispatch: (id, args) =>
        id === 'read' ? dispatch(id, { ...args, tenant: 7 }) : Promise.reject(new RangeError('no')),
    })
    assert.deepEqual(await through(guard), [[{ n: 1, tenant: 7 }, 'RangeError'], ['read']])
  })
}
