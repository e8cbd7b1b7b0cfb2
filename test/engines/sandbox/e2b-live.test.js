// The one test that reaches E2B's service. It starts a VM, which is billed to the key's owner.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { E2B_SKIP } from '../../support/e2b-stand-in.js'
import { runOn } from '../../support/sandbox.js'

const skip = E2B_SKIP || (!process.env.E2B_API_KEY && 'E2B_API_KEY is not set')

test('the live service runs a program, stops a loop and keeps no file of either', { skip }, async (t) => {
  const sandbox = new E2BSandbox({ timeout: 120_000 })
  t.after(() => sandbox.stop())
  await sandbox.start()
  const run = (program, options) => runOn(new E2BCodeModeTransport(), sandbox, program, options)

  const echoed = await run(`const text: string = 'é😀'; console.log(text); return external_echo({ text })`)
  assert.deepEqual(echoed, { success: true, result: { text: 'é😀' }, logs: ['é😀'] })
  assert.equal((await run('for (;;);', { timeout: 5_000 })).error.name, 'TimeoutError')
  const own = await run(
    `return require('fs').readdirSync('/tmp').filter((name) => name.startsWith('codemode-')).length`,
  )
  assert.equal(own.result, 1)
})
