// Node reads NODE_OPTIONS as it starts, so what the variable holds later says nothing.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runScript } from '../../support/script.js'

const SET = `process.env.NODE_OPTIONS = '--no-node-snapshot'`
const DELETE = 'delete process.env.NODE_OPTIONS'
const WITH_FLAG = { NODE_OPTIONS: '--no-node-snapshot' }

async function believes(beforeImport, afterImport, env) {
  const source = `${beforeImport}
    const { IsolatedVmCodeModeTransport } = await import('codemode-isolate')
    ${afterImport}
    try { console.log(!!new IsolatedVmCodeModeTransport()) } catch (e) { console.log(!/no-node-snapshot/.test(e.message)) }`
  return JSON.parse((await runScript(source, { flags: [], env })).stdout)
}

test('a change to NODE_OPTIONS after the import is ignored', async () => {
  assert.equal(await believes('', SET), false)
  assert.equal(await believes('', DELETE, WITH_FLAG), true)
})

test('so is one before it', { skip: process.platform !== 'linux' && 'needs /proc' }, async () => {
  assert.equal(await believes(SET, ''), false)
  assert.equal(await believes(`${DELETE}; process.title = 'x'.repeat(5000)`, '', WITH_FLAG), true)
})
