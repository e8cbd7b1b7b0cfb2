import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { IsolatedVmCodeModeTransport, ProcessCodeModeTransport } from 'codemode-isolate'
import { runScript } from '../support/script.js'

const COUNT_HELPERS = `
  import { createCodeMode } from 'codemode-isolate'
  import { processTree } from './test/system/runaway/harness.js'
  const { tool } = createCodeMode({ tools: { t: { execute: () => processTree(process.pid).length - 1 } } })
  console.log((await tool.execute({ code: 'return external_t()' })).result)`

test(
  'the default is a helper, with the flag or without',
  { skip: process.platform !== 'linux' && 'needs /proc' },
  async () => {
    for (const flags of [['--no-node-snapshot'], []])
      assert.deepEqual(await runScript(COUNT_HELPERS, { flags }), { exit: 0, stdout: '1', stderr: '' })
  },
)

test('where no helper can start, the default goes on with QuickJS, and says why once', async () => {
  const source = `import { createCodeMode } from 'codemode-isolate'
    process.execPath = '/bin/false'
    const { tool } = createCodeMode({ tools: { twice: { execute: (n) => 2 * n } } })
    const run = async (n) => (await tool.execute({ code: \`return external_twice(\${n})\` })).result
    console.log(...(await Promise.all([run(1), run(2)])), await run(3))`
  const { exit, stdout, stderr } = await runScript(source, { flags: [] })
  assert.deepEqual([exit, stdout], [0, '2 4 6'])
  assert.equal(stderr.match(/uses QuickJS.*helper process ended with exit code 1/g).length, 1)
})

test('without the flag, the isolate transport names both remedies', async () => {
  const source = `import { IsolatedVmCodeModeTransport as T } from 'codemode-isolate'; new T()`
  assert.match(
    (await runScript(source, { flags: [] })).stderr,
    /--no-node-snapshot.*ProcessCodeModeTransport/,
  )
})

test('a helper has the time zone of its host', async () => {
  const source = `import { createCodeMode } from 'codemode-isolate'
    console.log((await createCodeMode({ tools: {} }).tool.execute({ code: 'return new Date(0).getHours()' })).result)`
  assert.equal((await runScript(source, { flags: [], env: { TZ: 'Asia/Tokyo' } })).stdout, '9')
})

test('a helper has the locale of its host, and follows a change of its time zone', async () => {
  const source = `import { createCodeMode } from 'codemode-isolate'
    process.env.LC_ALL = 'fr_FR.UTF-8'
    const { tool } = createCodeMode({ tools: {} })
    const code = 'return [new Date(0).toLocaleString(), (1234567.5).toLocaleString()].join()'
    for (const zone of ['Asia/Tokyo', 'America/Lima']) {
      process.env.TZ = zone
      console.log((await tool.execute({ code })).result === new Function(code)())
    }`
  assert.equal((await runScript(source, { flags: [], env: { LC_ALL: 'de_CH.UTF-8' } })).stdout, 'true\ntrue')
})

for (const [name, module] of [
  ['ProcessCodeModeTransport', ''],
  ['QuickJsCodeModeTransport', '/quickjs'],
]) {
  test(`${name} follows a change of the time zone, but not in a run that has begun`, async () => {
    const source = `import { createCodeMode, ${name} } from 'codemode-isolate${module}'
      const transport = new ${name}()
      transport.traits.dormantAfterMs = 0
      const move = async () => {
        while (transport.stats().dormant === 0) await new Promise((done) => setTimeout(done, 5))
        process.env.TZ = 'America/Lima'
      }
      const { tool } = createCodeMode({ tools: { move: { execute: move } } }, transport)
      const hours = '[new Date(0).getHours(), new Date(0).toLocaleString("en-GB", { hour: "2-digit" })]'
      for (const start of ['await external_move()', ''])
        console.log(...(await tool.execute({ code: start + '; return ' + hours })).result)`
    assert.equal((await runScript(source, { flags: [], env: { TZ: 'Asia/Kolkata' } })).stdout, '5 05\n19 19')
  })
}

test('the default works under vitest, in its processes and in its threads', async () => {
  for (const pool of ['forks', 'threads']) {
    const args = [
      'node_modules/vitest/vitest.mjs',
      'run',
      '--root',
      'test/engines/vitest',
      '--no-cache',
      `--pool=${pool}`,
    ]
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: { NO_COLOR: '1' } })
    assert.match(stdout, /Tests {2}1 passed/)
  }
})

test('wrong options name the culprit', () => {
  assert.throws(() => new IsolatedVmCodeModeTransport({ memoryLimitMB: 64 }), /Did you mean "memoryLimitMb"/)
  assert.throws(() => new IsolatedVmCodeModeTransport({ memoryLimitMb: 1 }), /memoryLimitMb must be/)
  assert.throws(() => new ProcessCodeModeTransport({ maxProcesses: 0 }), /maxProcesses must be/)
  assert.throws(() => new ProcessCodeModeTransport({ runsPerProcess: 5000 }), /runsPerProcess must be.*2048/)
  assert.throws(() => new ProcessCodeModeTransport({ maxMemoryMb: 1 }), /maxMemoryMb must be/)
})
