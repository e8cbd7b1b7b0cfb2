// The rules of the queue, which the process and QuickJS transports share.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { metrics } from '@opentelemetry/api'
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
import { QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { workerPlacement } from '../../dist/engines/quickjs/placement.js'
import { Scheduler } from '../../dist/engines/scheduler/scheduler.js'
import { gate } from '../support/code-mode.js'
import { runScript } from '../support/script.js'

const MIB = 2 ** 20

const TRANSPORTS = {
  process: (options) => new ProcessCodeModeTransport(options),
  /** It has no such options, and its own sizes would make these tests slow. */
  quickjs({ maxRuns = 32, maxMemoryMb = Infinity } = {}) {
    const transport = new QuickJsCodeModeTransport()
    const engine = { memoryBytes: 128 * MIB, maxStackSizeBytes: MIB }
    transport.scheduler = new Scheduler(workerPlacement(engine), {
      runs: maxRuns,
      memoryBytes: maxMemoryMb * MIB,
    })
    return transport
  },
}

async function until(t, condition) {
  while (!condition()) await sleep(10, null, { signal: t.signal })
}

/** Its tool `hold` answers once `release` is called. */
function setUp(t, transport, moreTools) {
  t.after(() => transport.close())
  // As for runs whose records are too large to keep: they hold their places to the end.
  transport.traits.movesRuns = false
  const released = gate()
  const host = { held: 0, release: () => released.open(1) }
  const tools = { hold: { execute: () => (host.held++, released.opened) }, ...moreTools }
  host.run = (code, timeout = 60_000) => createCodeMode({ tools, timeout }, transport).tool.execute({ code })
  return host
}

for (const [name, create] of Object.entries(TRANSPORTS)) {
  describe(`admission on ${name}`, () => {
    test('a run that cannot start within half of its timeout is shed, and has done nothing', async (t) => {
      const transport = create({ maxRuns: 1 })
      const host = setUp(t, transport)
      const first = host.run('return external_hold()')
      await until(t, () => host.held === 1)
      const [shed, patient] = [host.run('return external_hold()', 200), host.run('return 2')]
      const { error, calls, writes } = await shed
      assert.equal(error.name, 'BusyError')
      assert.match(error.message, /^Nothing ran/)
      assert.deepEqual([calls, writes, host.held], [[], undefined, 1])
      const { live, waiting, shed: shedCount, helpers, memoryBytes } = transport.stats()
      assert.deepEqual([live, waiting, shedCount, helpers], [1, 1, 1, 1])
      assert.ok(memoryBytes > MIB)
      host.release()
      assert.deepEqual([(await first).result, (await patient).result], [1, 2])
    })

    test('the oldest run starts first, but the newest while runs are being shed', async (t) => {
      for (const [timeout, expected] of [
        [60_000, [1, 2, 3]],
        [100, [3, 2]],
      ]) {
        const order = []
        const host = setUp(t, create({ maxRuns: 1 }), { note: { execute: (n) => order.push(n) } })
        const runs = [host.run('return external_hold()')]
        await until(t, () => host.held === 1)
        runs.push(
          host.run('await external_note(1)', timeout),
          host.run('await external_note(2)'),
          host.run('await external_note(3)'),
        )
        await Promise.race([runs[1], sleep(200)])
        host.release()
        await Promise.all(runs)
        assert.deepEqual(order, expected)
      }
    })

    test('nesting ends at a depth of 16, however few runs there may be', async (t) => {
      const code = 'return 1 + (await external_nest())'
      const errors = []
      const nest = {
        execute: () => host.run(code).then(({ result = 0, error }) => (errors.push(error), result)),
      }
      const host = setUp(t, create({ maxRuns: 1 }), { nest })
      assert.equal((await host.run(code)).result, 16)
      assert.match(`${errors[0].name} ${errors[0].message}`, /^LimitError.*16 deep/)
    })

    test('a run that reaches code mode again through HTTP does not deadlock a full host', async (t) => {
      const server = createServer(async (_, response) =>
        response.end(JSON.stringify(await host.run('return 1', 400))),
      )
      await once(server.listen(0, '127.0.0.1'), 'listening')
      t.after(() => server.close())
      const ask = { execute: async () => (await fetch(`http://127.0.0.1:${server.address().port}`)).json() }
      const host = setUp(t, create({ maxRuns: 1 }), { ask })
      assert.equal((await host.run('return external_ask()')).result.error.name, 'BusyError')
    })

    test('past the memory budget the largest run is stopped, and the others go on', async (t) => {
      const transport = create({ maxMemoryMb: 110, maxRuns: 3 })
      const host = setUp(t, transport)
      const small = host.run('return external_hold()')
      await until(t, () => host.held === 1)
      const { error } = await host.run(`const kept = []
        for (let i = 0; i < 100; i++) kept.push(new Uint8Array(2 ** 20).fill(1))
        await external_hold()`)
      assert.match(`${error.name} ${error.message}`, /^MemoryLimitError.*110 MB \(maxMemoryMb\)/)
      host.release()
      assert.equal((await small).result, 1)
    })
  })
}

test('near the memory budget new runs wait, and none is stopped', async (t) => {
  const transport = new ProcessCodeModeTransport({ maxProcesses: 1, maxRuns: 500, maxMemoryMb: 200 })
  const host = setUp(t, transport)
  const runs = Array.from({ length: 200 }, () => host.run('return external_hold()'))
  await until(t, () => transport.stats().memoryBytes > 170 * MIB && host.held === transport.stats().live)
  await sleep(200)
  assert.ok(transport.stats().waiting > 0)
  host.release()
  assert.deepEqual(
    new Set((await Promise.all(runs)).map(({ result, error }) => result ?? error)),
    new Set([1]),
  )
})

test('runs share a helper by default, and have one each only with runsPerProcess: 1', async (t) => {
  for (const [options, helpers] of [
    [{}, 1],
    [{ maxProcesses: 3 }, 1],
    [{ runsPerProcess: 1 }, 3],
    [{ maxProcesses: 2, runsPerProcess: 2 }, 2],
  ]) {
    const transport = new ProcessCodeModeTransport(options)
    const host = setUp(t, transport)
    const runs = [1, 2, 3].map(() => host.run('return external_hold()'))
    await until(t, () => host.held === 3)
    assert.equal(transport.stats().helpers, helpers, JSON.stringify(options))
    host.release()
    await Promise.all(runs)
  }
})

test("the default budget is half of a container's limit", async () => {
  const source = `process.constrainedMemory = () => 160 * 2 ** 20
    const { createCodeMode } = await import('codemode-isolate')
    const code = 'const kept = new Uint8Array(1e8).fill(1); await new Promise(() => {})'
    console.log((await createCodeMode({ tools: {} }).tool.execute({ code })).error.message)`
  assert.match((await runScript(source, { flags: [] })).stdout, /80 MB \(maxMemoryMb\)/)
})

test('of QuickJS transports that nobody closes, only the latest 16 keep a worker', async (t) => {
  const transports = Array.from({ length: 17 }, () => new QuickJsCodeModeTransport())
  for (const transport of transports) await setUp(t, transport).run('return 1')
  assert.deepEqual(
    transports.map((transport) => transport.stats().helpers),
    [0, ...Array(16).fill(1)],
  )
})

test('OpenTelemetry gets the same figures, from a provider that is registered late', async (t) => {
  const transport = new ProcessCodeModeTransport({ maxRuns: 1 })
  const host = setUp(t, transport)
  await host.run('return 1')
  const reader = new (class extends MetricReader {
    async onForceFlush() {}
    async onShutdown() {}
  })()
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }))
  t.after(() => metrics.disable())
  host.run('return external_hold()')
  host.run('return 2')
  await host.run('return 3', 100)

  const [{ metrics: collected }] = (await reader.collect()).resourceMetrics.scopeMetrics
  const ofProcess = ({ attributes }) => attributes['codemode.transport'] === 'process'
  const { 'codemode.memory.usage': bytes, ...counts } = Object.fromEntries(
    collected.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints.find(ofProcess).value]),
  )
  assert.deepEqual(counts, {
    'codemode.runs.shed': 1,
    'codemode.runs.live': 1,
    'codemode.runs.dormant': 0,
    'codemode.runs.waiting': 1,
    'codemode.helpers': 1,
  })
  assert.ok(bytes > MIB)
})
