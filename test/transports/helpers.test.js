// The process transport's helpers: their number, their environment, and their deaths.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
import { processTree } from '../runaway/harness.js'
import { gate } from '../support/code-mode.js'
import { isRunning } from '../support/processes.js'
import { runScript } from '../support/script.js'

const helpersOf = (pid) => processTree(pid).slice(1)

function setUp(t, options, config) {
  const transport = new ProcessCodeModeTransport(options)
  t.after(() => transport.close())
  const { tool } = createCodeMode(config, transport)
  return (code, context) => tool.execute({ code }, context)
}

describe('helper processes', { skip: process.platform !== 'linux' && 'needs /proc' }, () => {
  test('one warm helper, with an empty environment, serves run after run', async (t) => {
    const run = setUp(t, {}, { tools: { pids: { execute: () => helpersOf(process.pid) } } })
    const { result } = await run('return external_pids()')
    assert.equal(result.length, 1)
    assert.equal(readFileSync(`/proc/${result[0]}/environ`, 'utf8'), '')
    assert.deepEqual((await run('return external_pids()')).result, result)
  })

  test('a helper is replaced after 20,000 runs, and no run notices', async (t) => {
    const transport = new ProcessCodeModeTransport()
    t.after(() => transport.close())
    const pid = () => [...transport.pool.helpers][0].child.pid
    const { tool } = createCodeMode({ tools: { pid: { execute: pid } } }, transport)
    const run = async () => (await tool.execute({ code: 'return external_pid()' })).result
    const first = await run()
    for (const helper of transport.pool.helpers) helper.runId = 19_998
    assert.deepEqual([await run(), await run()], [first, first])
    const next = await run()
    assert.ok(next > 0 && next !== first)
  })

  test(
    'of transports that nobody closes, only the latest 16 keep a helper',
    { timeout: 60_000 },
    async (t) => {
      const runs = Array.from({ length: 18 }, () => setUp(t, {}, { tools: {} }))
      for (const run of runs) assert.equal((await run('return 1')).result, 1)
      while (helpersOf(process.pid).filter(isRunning).length > 16) await sleep(10, null, { signal: t.signal })
      assert.equal((await runs[0]('return 2')).result, 2)
    },
  )

  for (const [signal, expected] of [
    ['SIGSEGV', /EngineError.*SIGSEGV/],
    ['SIGSTOP', /TimeoutError/],
  ]) {
    test(`a helper that gets ${signal} fails its own run alone, with logs, calls and trace`, async (t) => {
      const traces = []
      const tools = {
        ok: { execute: () => 1 },
        hit: { execute: () => new Promise(() => process.kill(helpersOf(process.pid)[0], signal)) },
      }
      const run = setUp(t, {}, { tools, timeout: 1500, onTrace: (trace) => traces.push(trace) })
      const { error, logs, calls } = await run(
        'console.log("kept"); await external_ok(); await external_hit()',
      )
      assert.match(`${error.name} ${error.message}`, expected)
      assert.deepEqual(logs, ['kept'])
      assert.deepEqual(
        calls.map(({ status }) => status),
        ['ok', 'aborted'],
      )
      assert.equal(traces[0].calls.length, 2)
      assert.equal((await run('return external_ok()')).result, 1)
    })
  }

  test('runs past the cap wait, under their own deadline and signal', async (t) => {
    const [entered, release] = [gate(), gate()]
    const run = setUp(
      t,
      { maxProcesses: 1 },
      { tools: { hold: { execute: () => (entered.open(), release.opened) } } },
    )
    const first = run('return external_hold()')
    await entered.opened
    const second = run('return 2')
    const { error } = await run('return 3', { abortSignal: AbortSignal.timeout(100) })
    assert.equal(error.name, 'AbortError')
    assert.equal(helpersOf(process.pid).length, 1)
    release.open(1)
    assert.deepEqual([(await first).result, (await second).result], [1, 2])
  })

  test('nested runs and runs that await approval do not count towards the cap', async (t) => {
    const otherRunDone = gate()
    const tools = {
      nest: {
        execute: async ({ depth }) =>
          (await run(depth ? `return external_nest({ depth: ${depth - 1} })` : 'return 9')).result,
      },
      guarded: { requireApproval: true, execute: () => 'approved' },
    }
    const run = setUp(t, { maxProcesses: 1 }, { tools, onApproval: () => otherRunDone.opened })
    const guarded = run('return external_guarded()')
    assert.equal((await run('return external_nest({ depth: 1 })')).result, 9)
    otherRunDone.open(true)
    assert.equal((await guarded).result, 'approved')
  })

  test('a busy helper dies with a parent that is killed outright', async () => {
    let helpers
    const source = `import { createCodeMode } from 'codemode-isolate'
      createCodeMode({ tools: { t: { execute: () => console.log('busy') } } }).tool.execute({ code: 'external_t(); for (;;);' })`
    const onStart = (child) =>
      child.stdout.once('data', () => {
        helpers = helpersOf(child.pid)
        child.kill('SIGKILL')
      })
    await runScript(source, { flags: [], onStart })
    assert.equal(helpers.length, 1)
    for (let tries = 0; tries < 200 && helpers.some(isRunning); tries++) await sleep(25)
    assert.deepEqual(helpers.filter(isRunning), [])
  })
})
