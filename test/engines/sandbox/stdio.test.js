import assert from 'node:assert/strict'
import { readdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { createCodeMode, LocalSandbox, StdioCodeModeTransport } from 'codemode-isolate'
import { runOn, temporaryDirectory } from '../../support/sandbox.js'

const transport = new StdioCodeModeTransport()
const run = (program, options) => runOn(transport, new LocalSandbox(), program, options)

describe('stdio in a LocalSandbox', { concurrency: 3 }, () => {
  test("stray output, the program's and its children's, corrupts nothing", async () => {
    const outcome = await run(`
      const noise = 'while :; do printf "[[noise;"; done'
      require('node:child_process').spawn('sh', ['-c', noise], { stdio: ['ignore', 'inherit', 'ignore'] })
      process.stdout.write(process.argv.join(' '))
      process.stdout.write(Buffer.from('😀').subarray(0, 2))
      process.stderr.write('x'.repeat(1e6))
      const text = 'é😀'.repeat(2e5)
      console.log('kept')
      return (await external_echo({ text })).text === text`)
    assert.deepEqual(outcome, { success: true, result: true, logs: ['kept'] })
  })

  test('frames that reach a slow runner together with its script are not lost', async () => {
    const local = new LocalSandbox()
    const spawn = (command, options) => local.processes.spawn(`sleep 0.3; ${command}`, options)
    const outcome = await runOn(transport, { processes: { spawn } }, 'return "é😀"', { timeout: 10_000 })
    assert.equal(outcome.error ?? outcome.result, 'é😀')
  })

  test("the program has Node's modules, and may wait for their work", async () => {
    const outcome = await run(`
      const { setTimeout: sleep } = await import('node:timers/promises')
      await sleep(5)
      await new Promise((resolve) => setTimeout(resolve, 1))
      const input = await require('node:stream/consumers').text(process.stdin)
      return { input, path: typeof path, late: sleep(5, 'late') }`)
    assert.deepEqual(outcome.result, { input: '', path: 'undefined', late: 'late' })
  })

  test("an error thrown in a module's callback fails the run, with its line", async () => {
    const { error } = await run(
      `require('node:fs').stat('.', () => {\n throw new RangeError('late') })\nawait new Promise(() => {})`,
    )
    assert.deepEqual([error.name, error.message, error.line], ['RangeError', 'late', 2])
  })

  test("of the host's environment only PATH and the time zone are passed on, and no file is written", async (t) => {
    process.env.HOST_SECRET = 'secret'
    const workingDirectory = join(realpathSync(temporaryDirectory(t)), 'not yet there')
    const sandbox = new LocalSandbox({
      env: { GIVEN: 'yes', TMPDIR: workingDirectory, UNSET: undefined },
      workingDirectory,
    })
    const { result } = await runOn(
      transport,
      sandbox,
      'return { env: { ...process.env }, cwd: process.cwd() }',
    )
    const fromShell = /^(PWD|OLDPWD|SHLVL|_|__CF_.*)$/
    assert.deepEqual(
      Object.keys(result.env)
        .filter((name) => !fromShell.test(name))
        .sort(),
      ['GIVEN', 'PATH', 'TMPDIR', 'TZ'],
    )
    assert.equal(result.cwd, workingDirectory)
    assert.deepEqual(readdirSync(workingDirectory), [])
  })

  test('process.exit is an EngineError with the code, the end of stderr and the logs', async () => {
    const { error, logs } = await run(
      `console.log('before'); require('fs').writeSync(2, 'x'.repeat(9000) + 'last words'); process.exit(0)`,
    )
    assert.equal(error.name, 'EngineError')
    assert.match(error.message, /code 0 .*process\.exit.*x{100}last words$/)
    assert.deepEqual(logs, ['before'])
  })

  test('a sandbox without node says so', async (t) => {
    const { error } = await runOn(
      transport,
      new LocalSandbox({ env: { PATH: temporaryDirectory(t) } }),
      'return 1',
    )
    assert.equal(error.name, 'EngineError')
    assert.match(error.message, /"node" on its PATH.*not found/)
  })

  for (const [kind, item] of [
    ['heap', '{ at: kept.length }'],
    ['buffers', 'new Uint8Array(2 ** 20).fill(1)'],
  ]) {
    test(`running out of memory in ${kind} is a MemoryLimitError`, async () => {
      const small = new StdioCodeModeTransport({ memoryLimitMb: 24 })
      const program = `console.log('before'); const kept = []; for (;;) kept.push(${item})`
      const { error, logs } = await runOn(small, new LocalSandbox(), program)
      assert.match(`${error.name}: ${error.message}`, /^MemoryLimitError: .*24 MB/)
      assert.deepEqual(logs, ['before'])
    })
  }

  test('cpuTimeMs ends a loop while an approval has paused the timeout, and its logs are kept', async () => {
    const { tool } = createCodeMode({
      tools: { pay: { requireApproval: true, execute: () => assert.fail('not approved') } },
      sandbox: new LocalSandbox(),
      limits: { cpuTimeMs: 150 },
      onApproval: () => new Promise(() => {}),
    })
    const { error, logs } = await tool.execute({ code: `external_pay(); console.log('before'); for (;;);` })
    assert.match(`${error.name}: ${error.message}`, /^TimeoutError: .*150ms of CPU time/)
    assert.deepEqual(logs, ['before'])
  })

  test('waiting for a tool uses no CPU time', async () => {
    const dispatch = () => new Promise((resolve) => setTimeout(resolve, 400, 'done'))
    assert.equal(
      (await run('return external_echo()', { dispatch, limits: { cpuTimeMs: 150 } })).result,
      'done',
    )
  })

  test('wrong options are named', () => {
    assert.throws(() => new LocalSandbox({ workingDir: '.' }), /Did you mean "workingDirectory"/)
    assert.throws(() => new LocalSandbox({ env: { PORT: 80 } }), /env\.PORT must be a string, got 80/)
    assert.throws(() => new StdioCodeModeTransport({ memoryLimitMb: 0 }), /memoryLimitMb must be an integer/)
  })
})
