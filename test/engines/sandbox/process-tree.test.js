import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { LocalSandbox, StdioCodeModeTransport } from 'codemode-isolate'
import { assertAllEnd, runTree } from '../../support/sandbox.js'

const SPIN = 'for (;;);'

const ENDINGS = [
  { name: 'a return', rest: 'return 1' },
  { name: 'process.exit', rest: 'process.exit(1)', error: 'EngineError' },
  { name: 'an abort', rest: SPIN, error: 'AbortError', end: ({ controller }) => controller.abort() },
  {
    name: "the transport's close",
    rest: SPIN,
    error: 'AbortError',
    end: ({ transport }) => transport.close(),
  },
  { name: "the sandbox's stop", rest: SPIN, error: 'EngineError', end: ({ sandbox }) => sandbox.stop() },
  {
    name: 'an abort of a runner that is frozen',
    rest: SPIN,
    error: 'AbortError',
    end({ controller }, [runner]) {
      process.kill(runner, 'SIGSTOP')
      controller.abort()
    },
  },
]

describe('the whole process tree ends with', { concurrency: 3 }, () => {
  for (const { name, rest, error, end } of ENDINGS) {
    test(name, async () => {
      const [transport, sandbox, controller] = [
        new StdioCodeModeTransport(),
        new LocalSandbox(),
        new AbortController(),
      ]
      const { started, outcome } = runTree(transport, sandbox, rest, { abortSignal: controller.signal })
      const pids = await started
      await end?.({ transport, sandbox, controller }, pids)
      assert.equal((await outcome).error?.name, error)
      await assertAllEnd(pids)
    })
  }

  test('a timeout', async () => {
    let pids
    // On a busy machine the time can be up before the tree stands.
    for (let timeout = 600; !pids; timeout *= 2) {
      const { started, outcome } = runTree(new StdioCodeModeTransport(), new LocalSandbox(), SPIN, {
        timeout,
      })
      pids = await started.catch(() => undefined)
      assert.equal((await outcome).error.name, 'TimeoutError')
    }
    await assertAllEnd(pids)
  })

  test('the silence of a remote host', async () => {
    let heartbeat
    async function spawn(command, options) {
      const child = await new LocalSandbox().processes.spawn(command, options)
      function sendStdin(text) {
        heartbeat ??= setInterval(() => child.sendStdin('\n').catch(() => {}), 20).unref()
        return child.sendStdin(
          text.replace(/"leaseMs":[1-9]\d*/, (lease) => '"leaseMs":700'.padEnd(lease.length)),
        )
      }
      return { sendStdin, wait: () => child.wait(), kill: () => child.kill() }
    }
    const rest = 'await new Promise(() => {})'
    const { started, outcome } = runTree(new StdioCodeModeTransport(), { processes: { spawn } }, rest)
    const pids = await started
    clearInterval(heartbeat)
    assert.equal((await outcome).error.name, 'EngineError')
    await assertAllEnd(pids)
  })

  test('a crash, apart from children that have left its group', async () => {
    const rest = `process.kill(pids[2]); process.kill(process.pid, 'SIGKILL')`
    const { started, outcome } = runTree(new StdioCodeModeTransport(), new LocalSandbox(), rest)
    assert.match((await outcome).error.message, /code 137 .*killed/)
    await assertAllEnd(await started)
  })
})
