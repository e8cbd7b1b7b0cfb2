// Stdio in hosts that are processes of their own.
import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Worker } from 'node:worker_threads'
import { assertAllEnd, START_TREE, temporaryDirectory } from '../../support/sandbox.js'

const root = fileURLToPath(new URL('../../..', import.meta.url))

/** `execute` is the source of the tool `echo`. */
const hostSource = (code, execute, entry = 'codemode-isolate') => `
  const { createCodeMode, LocalSandbox } = await import(${JSON.stringify(entry)})
  const echo = { inputSchema: { type: 'object', properties: { n: { maximum: 5 } } }, execute: ${execute} }
  const { tool } = createCodeMode({ tools: { echo }, sandbox: new LocalSandbox() })
  console.log(JSON.stringify(await tool.execute({ code: ${JSON.stringify(code)} })))`

const nodeArguments = (source) => ['--input-type=module', '-e', source]

describe('stdio', { concurrency: 2 }, () => {
  for (const [name, end] of [
    ['calls process.exit', 'process.exit()'],
    ['is killed outright', 'process.kill(process.pid, 9)'],
  ]) {
    test(`a spinning program's tree ends when the host ${name}`, async () => {
      const code = `${START_TREE}; external_echo({ pids, last: true }); for (;;);`
      const execute = `({ pids, last }) => { if (last) process.stdout.write(JSON.stringify(pids), () => ${end}) }`
      const host = spawn(process.execPath, nodeArguments(hostSource(code, execute)), { cwd: root })
      const [output] = await once(host.stdout, 'data')
      await assertAllEnd(JSON.parse(output))
    })
  }

  test('it works in a Worker, and the tree ends with the Worker', async () => {
    const execute = `({ pids }) => process.getBuiltinModule('node:worker_threads').parentPort.postMessage(pids)`
    const source = hostSource(`${START_TREE}; for (;;);`, execute, import.meta.resolve('codemode-isolate'))
    const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(source)}`))
    const [pids] = await once(worker, 'message')
    await worker.terminate()
    await assertAllEnd(pids)
  })

  test('without the addon the WebAssembly core validates, and the idle host exits by itself', async (t) => {
    const copy = temporaryDirectory(t)
    for (const part of ['dist', 'package.json'])
      cpSync(join(root, part), join(copy, part), { recursive: true })
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'))
    const code =
      'return [await external_echo({ n: 1 }), await external_echo({ n: 6 }).catch((error) => error.message)]'
    const { stdout } = await promisify(execFile)(
      process.execPath,
      nodeArguments(hostSource(code, '(input) => input')),
      { cwd: copy },
    )
    assert.deepEqual(JSON.parse(stdout).result, [{ n: 1 }, 'echo: /n must be <= 5, got 6'])
  })
})
