// The process transport's helpers: their number, their environment, and their deaths.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
import { FrameType } from '../../dist/core/frames.js'
import { processTree } from '../system/runaway/harness.js'
import { gate } from '../support/code-mode.js'
import { isRunning } from '../support/processes.js'
import { runScript } from '../support/script.js'

const skip = process.platform !== 'linux' && 'needs /proc'
const helpersOf = (pid) => processTree(pid).slice(1)

function setUp(t, options, config) {
  const transport = new ProcessCodeModeTransport(options)
  t.after(() => transport.close())
  const { tool } = createCodeMode(config, transport)
  return Object.assign((code, context) => tool.execute({ code }, context), { transport })
}

const signalHelpers = (signal) => helpersOf(process.pid).forEach((pid) => process.kill(pid, signal))

async function until(t, condition) {
  while (!condition()) await sleep(10, null, { signal: t.signal })
}

describe('helper processes', { skip }, () => {
  test("one warm helper, with none of the host's variables, serves run after run", async (t) => {
    const run = setUp(t, {}, { tools: { pids: { execute: () => helpersOf(process.pid) } } })
    const { result } = await run('return external_pids()')
    assert.equal(result.length, 1)
    assert.match(
      readFileSync(`/proc/${result[0]}/environ`, 'utf8'),
      /^((TZ|LC_ALL|LD_LIBRARY_PATH|OPENSSL_CONF|TZDIR)=[^\0]*\0)*$/,
    )
    assert.deepEqual((await run('return external_pids()')).result, result)
  })

  test('a helper is replaced after 20,000 runs, and no run notices', async (t) => {
    const transport = new ProcessCodeModeTransport()
    t.after(() => transport.close())
    const pid = () => helpersOf(process.pid).at(-1)
    const { tool } = createCodeMode({ tools: { pid: { execute: pid } } }, transport)
    const run = async () => (await tool.execute({ code: 'return external_pid()' })).result
    const first = await run()
    for (const helper of transport.scheduler.fleet.engines) helper.runsStarted = 19_998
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
      await until(t, () => helpersOf(process.pid).length <= 16)
      assert.equal((await runs[0]('return 2')).result, 2)
    },
  )

  for (const signal of ['SIGSEGV', 'SIGKILL', 'SIGSTOP']) {
    test(`the runs of a helper that gets ${signal} go on in another, and nothing repeats`, async (t) => {
      const [calls, events] = [[], []]
      const allWaiting = gate()
      const tools = {
        pay: { execute: (input) => calls.push(input) },
        wait: { execute: () => (calls.length === 5 && allWaiting.open(), hit) },
      }
      const hit = allWaiting.opened.then(() => {
        const [helper] = helpersOf(process.pid)
        process.kill(helper, signal)
        return until(t, () => !isRunning(helper) || /\) T/.test(readFileSync(`/proc/${helper}/stat`, 'utf8')))
      })
      const onEvent = (event) => events.push(event)
      const run = setUp(t, { maxProcesses: 1, runsPerProcess: 5 }, { tools, onEvent })
      const program = `const stamp = [Math.random(), Date.now(), crypto.randomUUID()]
        console.log('once'); await external_pay({ stamp }); await external_wait(); return stamp`
      const outcomes = await Promise.all(Array.from({ length: 5 }, () => run(program)))
      assert.deepEqual(
        new Set(outcomes.map(({ result }) => result)),
        new Set(calls.map(({ stamp }) => stamp)),
      )
      for (const outcome of outcomes)
        assert.deepEqual(outcome, { success: true, result: outcome.result, logs: ['once'] })
      assert.equal(run.transport.stats().moved, 5)

      const eventsOfFive = events.splice(0).length
      await run(program)
      assert.equal(eventsOfFive, 5 * events.length)
    })
  }

  test('a run that is awake whenever its helper dies ends with the second, and its neighbour loses one', async (t) => {
    const [waiting, release, spinning] = [gate(), gate(), gate()]
    const tools = {
      wait: { execute: () => (waiting.open(), release.opened) },
      spin: { execute: spinning.open },
    }
    const run = setUp(t, { maxProcesses: 1, runsPerProcess: 5 }, { tools })
    const innocent = run('return external_wait()')
    await waiting.opened
    const guilty = run('console.log("kept"); external_spin(); for (;;);')
    await spinning.opened
    const awakeRuns = () => run.transport.scheduler.fleet.engines.flatMap((helper) => helper.awakeRuns())
    for (let death = 0; death < 2; death++) {
      await until(t, () => awakeRuns().length === 1 && run.transport.stats().waiting === 0)
      const home = run.transport.scheduler.fleet.engines.find((helper) => helper.awakeRuns().length > 0)
      home.native.kill()
      await home.exited
    }
    const { error, logs } = await guilty
    assert.match(`${error.name} ${error.message}`, /EngineError.*SIGKILL/)
    assert.deepEqual(logs, ['kept'])
    release.open(7)
    assert.equal((await innocent).result, 7)
    assert.equal(run.transport.stats().moved, 1 + 1)
  })

  test('a run that cannot be stopped ends one helper, and is named', async (t) => {
    const [waiting, release] = [gate(), gate()]
    const tools = { wait: { execute: () => (waiting.open(), release.opened) } }
    const run = setUp(t, {}, { tools, limits: { cpuTimeMs: 100 } })
    const innocent = run('return external_wait()')
    await waiting.opened
    const { error } = await run('const byId = []; byId[4e9] = 1; byId.forEach(() => {})')
    assert.match(error.message, /cpuTimeMs/)
    await until(t, () => run.transport.stats().moved > 0)
    release.open(7)
    assert.equal((await innocent).result, 7)
    assert.equal(run.transport.stats().moved, 1)
  })

  test('neighbours that churn memory neither hide a runaway nor are taken for one', async (t) => {
    const run = setUp(t, { memoryLimitMb: 32, maxMemoryMb: 600 }, { tools: {} })
    let isOver = false
    const churn = async () => {
      while (!isOver)
        assert.equal((await run('for (let i = 0; i < 5; i++) new Array(1e6).fill(1); return 1')).result, 1)
    }
    const neighbours = [churn(), churn()]
    const outcome = await run(`const kept = [], text = 'word '.repeat(2e5)
      for (;;) kept.push(new Intl.Segmenter().segment(text))`)
    isOver = true
    await Promise.all(neighbours)
    assert.match(outcome.error.message, /32 MB \(memoryLimitMb\)/)
  })

  test('only a run whose record has outgrown maxJournalBytes is lost with its helper', async (t) => {
    const tools = {
      read: { readOnly: true, execute: () => 'x'.repeat(20_000) },
      hit: { execute: () => new Promise(() => signalHelpers('SIGKILL')) },
    }
    const run = setUp(t, {}, { tools, limits: { maxJournalBytes: 10_000 } })
    const { error, writes } = await run('await external_read(); await external_hit()')
    assert.match(`${error.name} ${error.message}`, /EngineError.*SIGKILL/)
    assert.deepEqual(writes, [{ tool: 'hit', args: {}, state: 'unknown', callId: writes[0].callId }])
  })

  test('a helper is refused files, sockets, programs and signals, on all its threads', async (t) => {
    const run = setUp(t, {}, { tools: {} })
    await Promise.all(
      [1, 2, 3].map(() => run('return new Date(0).toLocaleString("de", { timeZone: "Asia/Tokyo" })')),
    )
    assert.deepEqual(run.transport.stats().refused, ['files', 'sockets', 'programs', 'signals'])
    const [helper] = helpersOf(process.pid)
    const descriptors = readdirSync(`/proc/${helper}/fd`).map((fd) =>
      readlinkSync(`/proc/${helper}/fd/${fd}`),
    )
    assert.deepEqual(
      descriptors.filter((path) => /^\/(?!dev\/null|proc\/\d+\/statm)/.test(path)),
      [],
    )
    for (const thread of readdirSync(`/proc/${helper}/task`))
      assert.match(readFileSync(`/proc/${helper}/task/${thread}/status`, 'utf8'), /^Seccomp:\s+2$/m)
  })

  test('an idle helper that has kept the memory of a burst is replaced', async (t) => {
    const run = setUp(t, {}, { tools: {} })
    await run('return 1')
    const [helper] = run.transport.scheduler.fleet.engines
    // How much V8 keeps depends on its version.
    helper.restingBytes -= 2 ** 30
    await run('return 2')
    await until(t, () => helper.state === 'ending')
    assert.equal((await run('return 3')).result, 3)
  })

  test('a helper that hangs as it starts is replaced', async (t) => {
    const run = setUp(t, {}, { tools: {} })
    const [hung] = helpersOf(process.pid)
    process.kill(hung, 'SIGSTOP')
    assert.equal((await run('return 1')).result, 1)
    assert.ok(!isRunning(hung))
  })

  test('a helper that cannot start fails its runs with the cause', async () => {
    const source = `import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
      process.execPath = '/bin/false'
      const { tool } = createCodeMode({ tools: {} }, new ProcessCodeModeTransport())
      console.log((await tool.execute({ code: 'return 1' })).error.message)`
    assert.match((await runScript(source, { flags: [] })).stdout, /helper process ended with exit code 1/)
  })

  test("a helper keeps what its Node needs to start, and none of the host's descriptors", async () => {
    const source = `import { closeSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
      import { createCodeMode } from 'codemode-isolate'
      import { processTree } from './test/system/runaway/harness.js'
      await createCodeMode({ tools: {} }).tool.execute({ code: 'return 1' })
      const at = '/proc/' + processTree(process.pid)[1]
      const files = readdirSync(at + '/fd').map((fd) => readlinkSync(at + '/fd/' + fd))
      console.log(JSON.stringify([readFileSync(at + '/environ', 'utf8'), files.filter((path) => path.endsWith('.js'))]))`
    const held = openSync(new URL(import.meta.url))
    const { stdout } = spawnSync(process.execPath, ['--input-type=module', '--eval', source], {
      cwd: new URL('../..', import.meta.url),
      env: { LD_LIBRARY_PATH: '/opt/node/lib', SECRET: 'kept' },
      stdio: ['ignore', 'pipe', 'inherit', ...Array(197).fill('ignore'), held],
    })
    closeSync(held)
    assert.deepEqual(JSON.parse(stdout), ['LD_LIBRARY_PATH=/opt/node/lib\0', []])
  })

  test('a helper starts after an upgrade has removed the file of its Node', async () => {
    const source = `import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
      process.execPath += '-removed'
      console.log((await createCodeMode({ tools: {} }, new ProcessCodeModeTransport()).tool.execute({ code: 'return 1' })).result)`
    assert.equal((await runScript(source, { flags: [] })).stdout, '1')
  })

  test('a helper that compiles a catalog shows a pulse, though it has no run yet', async (t) => {
    const [helper] = setUp(t, {}, { tools: {} }).transport.scheduler.fleet.engines
    await until(t, () => helper.state === 'open')
    let pulse
    for (; pulse !== helper.native.pulse(); await sleep(100)) pulse = helper.native.pulse()
    helper.native.send(0, FrameType.HELPER_CATALOG, 0, 0, '[]')
    await until(t, () => helper.native.pulse() > pulse + 2)
    assert.equal(helper.state, 'open')
  })

  test('an ended Worker leaves no helper, not even a zombie', async () => {
    const source = `import(${JSON.stringify(import.meta.resolve('codemode-isolate'))}).then(({ createCodeMode }) => {
      const execute = () => require('node:worker_threads').parentPort.postMessage('busy')
      createCodeMode({ tools: { t: { execute } } }).tool.execute({ code: 'external_t(); for (;;);' })
    })`
    const worker = new Worker(source, { eval: true })
    await once(worker, 'message')
    assert.equal(helpersOf(process.pid).length, 1)
    await worker.terminate()
    assert.deepEqual(helpersOf(process.pid), [])
  })

  test('a run that only logs finishes while its host is blocked', async (t) => {
    const block = () => {
      const [helper] = run.transport.scheduler.fleet.engines
      // The pulse stops once the guest has written everything, which is more than the shared memory holds.
      for (
        let pulse;
        pulse !== helper.native.pulse();
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200)
      )
        pulse = helper.native.pulse()
    }
    const limits = { maxLogBytes: 4e6, maxLogLines: 5000 }
    const run = setUp(t, {}, { tools: { block: { execute: block } }, limits })
    const { logs } = await run(
      'const done = external_block(); for (let i = 0; i < 3000; i++) console.log("x".repeat(1000)); await done',
    )
    assert.equal(logs.length, 3000)
  })

  test('runs past the cap wait, under their own deadline and signal', async (t) => {
    const [entered, release] = [gate(), gate()]
    const run = setUp(
      t,
      { maxRuns: 1 },
      { tools: { hold: { execute: () => (entered.open(), release.opened) } } },
    )
    run.transport.traits.movesRuns = false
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
    const run = setUp(t, { maxRuns: 1 }, { tools, onApproval: () => otherRunDone.opened })
    const guarded = run('return external_guarded()')
    assert.equal((await run('return external_nest({ depth: 1 })')).result, 9)
    otherRunDone.open(true)
    assert.equal((await guarded).result, 'approved')
  })

  for (const [state, signal] of [
    ['busy', 0],
    ['frozen', 'SIGSTOP'],
  ]) {
    test(`a ${state} helper dies with a parent that is killed outright`, async () => {
      let helpers
      const source = `import { createCodeMode } from 'codemode-isolate'
      createCodeMode({ tools: { t: { execute: () => console.log('busy') } } }).tool.execute({ code: 'external_t(); for (;;);' })`
      const onStart = (child) =>
        child.stdout.once('data', () => {
          helpers = helpersOf(child.pid)
          process.kill(helpers[0], signal)
          child.kill('SIGKILL')
        })
      await runScript(source, { flags: [], onStart })
      assert.equal(helpers.length, 1)
      for (let tries = 0; tries < 200 && helpers.some(isRunning); tries++) await sleep(25)
      assert.deepEqual(helpers.filter(isRunning), [])
    })
  }
})
