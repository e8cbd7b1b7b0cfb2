// The entry in the kinds of process that users have.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

const root = fileURLToPath(new URL('../../..', import.meta.url))
const shopProgram = readFileSync(join(root, 'examples/shop/program.ts'), 'utf8')

/** What the script prints, as JSON. It must end by itself, and print no warning unless `options.noisy`. */
async function inChild(script, flags = [], { noisy, ...options } = {}) {
  const args = [...flags, '--input-type=module', '--eval', script]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    cwd: root,
    timeout: 20_000,
    ...options,
  })
  if (!noisy) assert.equal(stderr, '')
  return JSON.parse(stdout)
}

const SET_UP = `
  const { createCodeMode } = await import('codemode-isolate/quickjs')
  const { tool } = createCodeMode({ tools: { ping: { execute: () => 'pong' } } })`

test('with no native binary, it runs the shop program and refuses a bad argument', async (t) => {
  const copy = mkdtempSync(join(tmpdir(), 'codemode-no-addon-'))
  t.after(() => rmSync(copy, { recursive: true }))
  for (const part of ['package.json', 'dist', 'examples/shop'])
    cpSync(join(root, part), join(copy, part), { recursive: true })
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'))
  const script = `
    import { createCodeMode } from 'codemode-isolate/quickjs'
    import { shopTools } from './examples/shop/tools.js'
    const { tool } = createCodeMode({ tools: shopTools })
    const good = await tool.execute({ code: ${JSON.stringify(shopProgram)} })
    const bad = await tool.execute({ code: 'await external_getTopProducts({ limit: 500 })' })
    console.log(JSON.stringify({ good, bad }))`
  const { good, bad } = await inChild(script, ['--no-addons'], { cwd: copy })
  assert.equal(good.result.length, 5)
  assert.equal(bad.error.name, 'ValidationError')
  assert.match(bad.error.message, /getTopProducts: \/limit must be <= 50, got 500/)
})

test("the host's flags and NODE_OPTIONS do not reach the worker", async () => {
  const preload = `data:text/javascript,import{isMainThread}from'node:worker_threads';if(!isMainThread)throw(1)`
  const flags = ['--import', preload, '--max-old-space-size=256', '--disallow-code-generation-from-strings']
  const env = { NODE_OPTIONS: `--import=${preload}` }
  const script = `${SET_UP}; console.log(JSON.stringify(await tool.execute({ code: 'return external_ping()' })))`
  assert.equal((await inChild(script, flags, { env })).result, 'pong')
})

test('it runs inside a Worker, which can be terminated in mid-run', async () => {
  const inWorker = `(async () => { ${SET_UP}
    const { result } = await tool.execute({ code: 'return external_ping()' })
    tool.execute({ code: 'for (;;);' })
    require('node:worker_threads').parentPort.postMessage(result)
  })()`
  const script = `
    import { Worker } from 'node:worker_threads'
    const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true, execArgv: [] })
    worker.on('message', (result) => worker.terminate().then(() => console.log(JSON.stringify(result))))`
  assert.equal(await inChild(script), 'pong')
})

test('where threads are forbidden, a run says so', async () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission'
  const script = `${SET_UP}; console.log(JSON.stringify(await tool.execute({ code: 'return 1' })))`
  const { error } = await inChild(script, [flag, '--allow-fs-read=*'], { noisy: true })
  assert.equal(error.name, 'EngineError')
  assert.match(error.message, /worker could not start: .*restricted/)
})
