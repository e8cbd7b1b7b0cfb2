// What the build does about a missing tool, as root. apt is a stand-in that only notes its arguments.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'

function aptCalls(t, script, tool) {
  const clone = mkdtempSync(join(tmpdir(), 'codemode-clone-'))
  t.after(() => rmSync(clone, { recursive: true }))
  cpSync(new URL('../../../scripts/lib', import.meta.url), join(clone, 'scripts/lib'), { recursive: true })
  writeFileSync(join(clone, 'package.json'), '{ "type": "module" }')
  const [bin, log] = [join(clone, 'bin'), join(clone, 'log')]
  mkdirSync(bin)
  symlinkSync('/bin/sh', join(bin, 'sh'))
  writeFileSync(log, '')
  for (const name of ['apt-get', 'apt-cache'])
    writeFileSync(join(bin, name), `#!/bin/sh\necho "$@" >>'${log}'\n`, { mode: 0o755 })
  const source = `process.getuid = () => 0
    const { ensureSystemTools } = await import('./scripts/lib/system-tools.js')
    ensureSystemTools('${tool}')`
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', source], {
    cwd: clone,
    env: { PATH: bin, npm_lifecycle_event: script },
    encoding: 'utf8',
  })
  assert.match(stderr, /Run: sudo apt-get/)
  return readFileSync(log, 'utf8').split('\n').filter(Boolean)
}

test('the install script only downloads, into the cache', (t) => {
  const calls = aptCalls(t, 'prepare', 'make')
  assert.match(calls.at(-1), /--download-only.* install make$/)
  for (const call of calls) assert.match(call, /Dir::State::Lists=\S+\/\.cache\/.* Dir::Cache=\S+\/\.cache\//)
})

test('the install script only names a tool that cannot be unpacked', (t) => {
  assert.deepEqual(aptCalls(t, 'prepare', 'chromium'), [])
})

test('a command that was typed in a clone installs it', (t) => {
  assert.match(aptCalls(t, 'test', 'make')[1], / install --yes --no-install-recommends make$/)
})
