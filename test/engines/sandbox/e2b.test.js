// The real SDK against a stand-in on loopback.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { after, afterEach, before, describe, test } from 'node:test'
import { inspect, promisify } from 'node:util'
import { createCodeMode, LocalSandbox } from 'codemode-isolate'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { gate } from '../../support/code-mode.js'
import { API_KEY, E2B_SKIP, startE2BStandIn } from '../../support/e2b-stand-in.js'
import { assertAllEnd, eventually, runOn, runTree } from '../../support/sandbox.js'

const transport = new E2BCodeModeTransport()
const newSandbox = (options) => new E2BSandbox({ apiKey: API_KEY, ...options })

describe('E2B', { skip: E2B_SKIP }, () => {
  let standIn
  before(async () => (standIn = await startE2BStandIn()))
  after(() => standIn.close())
  afterEach(() => {
    standIn.intercept = undefined
    for (const vm of standIn.vms.splice(0)) vm.expire()
  })

  test('concurrent runs share one VM without internet, and again one after it has expired', async () => {
    const sandbox = newSandbox({ timeout: 60_000, env: { GIVEN: 'yes' } })
    const program = 'const given: TheType = process.env.GIVEN; return external_echo({ given })'
    for (const count of [1, 2]) {
      const outcomes = await Promise.all([1, 2].map(() => runOn(transport, sandbox, program)))
      for (const outcome of outcomes)
        assert.deepEqual(outcome, { success: true, result: { given: 'yes' }, logs: [] })
      assert.equal(standIn.vms.length, count)
      const vm = standIn.vms.at(-1)
      assert.equal(sandbox.sandboxId, vm.id)
      assert.deepEqual(vm.request, {
        templateID: 'base',
        timeout: 60,
        allow_internet_access: false,
        envVars: { GIVEN: 'yes' },
      })
      assert.deepEqual(
        vm.uploads.map((text) => [text.includes('process.env.GIVEN'), text.includes('TheType')]),
        [
          [true, false],
          [true, false],
        ],
      )
      await eventually(() => vm.files().length === 0)
      vm.expire()
    }
  })

  test("Mastra's options reach E2B", async () => {
    const [apiUrl, network, metadata] = [
      process.env.E2B_API_URL,
      { allowOut: ['10.0.0.1'] },
      { team: 'shop' },
    ]
    const sandbox = newSandbox({ id: 'mine', apiUrl, network, metadata })
    process.env.E2B_API_URL = `${apiUrl}/elsewhere`
    await sandbox.start().finally(() => (process.env.E2B_API_URL = apiUrl))
    const { request } = standIn.vms.at(-1)
    assert.deepEqual(
      [sandbox.id, request.network.allowOut, request.metadata],
      ['mine', network.allowOut, metadata],
    )
    assert.throws(() => newSandbox({ metadata: { team: 1 } }), /metadata.team must be a string/)
  })

  for (const [name, rest, error] of [
    ['an abort', 'for (;;);', 'AbortError'],
    ['a crash', `process.kill(pids[2]); process.kill(process.pid, 'SIGKILL')`, 'EngineError'],
  ]) {
    test(`${name} leaves neither process nor file in the VM`, async () => {
      const controller = new AbortController()
      const { started, outcome } = runTree(transport, newSandbox(), rest, { abortSignal: controller.signal })
      const pids = await started
      if (error === 'AbortError') controller.abort()
      assert.equal((await outcome).error.name, error)
      await assertAllEnd(pids)
      await eventually(() => standIn.vms[0].files().length === 0)
    })
  }

  test('a run that ends during its upload starts nothing, and its file is removed', async () => {
    const controller = new AbortController()
    const paths = []
    standIn.intercept = (path) => void (paths.push(path), path === '/files' && controller.abort())
    const { error } = await runOn(transport, newSandbox(), 'return 1', { abortSignal: controller.signal })
    assert.equal(error.name, 'AbortError')
    const [vm] = standIn.vms
    await eventually(() => vm.uploads.length === 1 && vm.files().length === 0)
    assert.ok(!paths.includes('/process.Process/Start'))
  })

  test('the VM is kept alive under a run, and its loss is an EngineError', async () => {
    const dispatch = async () => {
      await eventually(() => standIn.vms[0].renewals.length > 0)
      standIn.vms[0].expire()
      await new Promise(() => {})
    }
    const { error } = await runOn(transport, newSandbox({ timeout: 1_000 }), 'await external_echo()', {
      dispatch,
    })
    assert.match(`${error.name}: ${error.message}`, /^EngineError: .*connection to the sandbox was lost/)
    assert.equal(standIn.vms[0].renewals[0], 1)
  })

  test("a VM near its plan's limit gets no new program, and is killed after its last", async (t) => {
    const sandbox = newSandbox({ timeout: 3_600_000 })
    const [called, answer] = [gate(), gate()]
    const dispatch = () => (called.open(), answer.opened)
    const slow = runOn(transport, sandbox, 'return external_echo()', { dispatch })
    await called.opened
    const { now } = Date
    const clock = t.mock.method(Date, 'now', () => now() + 49 * 60_000)
    await runOn(transport, sandbox, 'return 1')
    assert.equal(standIn.vms.length, 1)

    clock.mock.mockImplementation(() => now() + 51 * 60_000)
    const outcomes = await Promise.all([1, 2].map((n) => runOn(transport, sandbox, `return ${n}`)))
    assert.deepEqual(
      outcomes.map(({ result }) => result),
      [1, 2],
    )
    assert.deepEqual(
      standIn.vms.map(({ alive, uploads }) => [alive, uploads.length]),
      [
        [true, 2],
        [true, 2],
      ],
    )
    answer.open('late')
    assert.equal((await slow).result, 'late')
    await eventually(() => !standIn.vms[0].alive)
    assert.equal(standIn.vms[1].alive, true)
  })

  test('a VM whose renewal is refused is replaced before the next program', async (t) => {
    const sandbox = newSandbox({ timeout: 60_000 })
    await sandbox.start()
    const { now } = Date
    t.mock.method(Date, 'now', () => now() + 40_000)
    standIn.intercept = (path) => path.endsWith('/timeout') && [400, { code: 400, message: 'past the limit' }]
    assert.equal((await runOn(transport, sandbox, 'return 1')).result, 1)
    assert.deepEqual(
      standIn.vms.map(({ uploads }) => uploads.length),
      [0, 1],
    )
    await eventually(() => !standIn.vms[0].alive)
  })

  test('a missing or refused key is named, and a failed start is tried again', async (t) => {
    t.after(() => delete process.env.E2B_API_KEY)
    const sandbox = new E2BSandbox()
    assert.match((await runOn(transport, sandbox, '')).error.message, /pass apiKey, or set E2B_API_KEY/)
    process.env.E2B_API_KEY = `${API_KEY}1`
    assert.match((await runOn(transport, sandbox, '')).error.message, /Invalid API key/)
    process.env.E2B_API_KEY = API_KEY
    await sandbox.start()
    assert.equal(sandbox.status, 'running')
    await sandbox.stop()
    assert.deepEqual([sandbox.status, standIn.vms.map(({ alive }) => alive)], ['stopped', [false]])
  })

  test('with no transport named, stdio runs the program in the VM', async () => {
    const { tool } = createCodeMode({ tools: { one: { execute: () => 1 } }, sandbox: newSandbox() })
    const { result } = await tool.execute({ code: 'return [await external_one(), process.cwd()]' })
    assert.equal(result[0], 1)
    assert.match(result[1], /e2b-stand-in-.*\/home\/user$/)
  })

  test('a host whose VM is still running exits by itself', async () => {
    const source = `
      import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
      const sandbox = new E2BSandbox({ apiKey: '${API_KEY}' })
      const options = { sandbox, program: 'return 7', toolIds: [], dispatch() {}, timeout: 30000 }
      process.stdout.write(JSON.stringify((await new E2BCodeModeTransport().run(options)).result))`
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', source])
    assert.equal(stdout, '7')
    assert.equal(standIn.vms[0].alive, true)
  })
})

test('the E2B transport takes no other kind of sandbox', async () => {
  await assert.rejects(runOn(transport, undefined, ''), /requires a sandbox that is an E2BSandbox/)
  await assert.rejects(runOn(transport, new LocalSandbox(), ''), /use StdioCodeModeTransport/)
})

test('an E2BSandbox names wrong options, and does not show its key', () => {
  assert.throws(() => new E2BSandbox({ timeoutMs: 60_000 }), /Did you mean "timeout"/)
  assert.throws(() => new E2BSandbox({ timeout: 60 }), /timeout must be an integer from 1000/)
  assert.throws(() => new E2BSandbox({ allowInternetAccess: 'no' }), /must be a boolean/)
  assert.ok(!inspect(newSandbox(), { depth: null }).includes(API_KEY))
})
