import assert from 'node:assert/strict'
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ANSWER, Project } from './support.js'

const project = Project.withTarball()
const folder = join(project.installed, `prebuilds/${process.platform}-${process.arch}`)
const own = join(folder, `node-${process.versions.modules}.node`)
const others = readdirSync(folder).filter((file) => !own.endsWith(file))

const FAULTS = {
  ...Object.fromEntries(
    others.map((file) => [`really ${file}`, () => copyFileSync(join(folder, file), own)]),
  ),
  'not a library': () => writeFileSync(own, readFileSync(join(project.folder, 'job.cjs'))),
  missing: () => rmSync(own),
}

for (const [fault, damage] of Object.entries(FAULTS)) {
  test(`when this Node's binary is ${fault}, it is not used and the message says what to do`, () => {
    damage()
    const isolate = project.attempt(process.execPath, [
      '--no-node-snapshot',
      'module.js',
      'IsolatedVmCodeModeTransport',
    ])
    assert.equal(isolate.status, 1)
    assert.match(isolate.stderr, /native addon.*npm pack/)

    const fallback = project.node(['module.js'])
    assert.equal(fallback.stdout, ANSWER)
    assert.match(fallback.stderr, /native addon/)
  })
}

test('without a binary, doctor names the fallback and the fix', () => {
  rmSync(own, { force: true })
  const { stdout } = project.attempt('node_modules/.bin/codemode-isolate', ['doctor'])
  assert.match(stdout, /fails +ProcessCodeModeTransport\n.*no native addon/)
  assert.match(stdout, /default is QuickJsCodeModeTransport/)
})
