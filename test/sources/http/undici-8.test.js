import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

const isTooOld = process.versions.node.localeCompare('22.19', 'en', { numeric: true }) < 0
const skip = isTooOld && 'undici 8 needs Node 22.19'
const FORCE_UNDICI_8 = `import { registerHooks } from 'node:module'
  registerHooks({ resolve: (name, context, next) => next(name === 'undici' ? 'undici-8' : name, context) })`

test('requests are sent as ever when the application forces undici 8', { skip }, () => {
  const hook = `data:text/javascript,${encodeURIComponent(FORCE_UNDICI_8)}`
  const tests = fileURLToPath(new URL('fetch.test.js', import.meta.url))
  const { status, stdout } = spawnSync(process.execPath, ['--import', hook, tests], {
    encoding: 'utf8',
    env: {},
  })
  assert.equal(status, 0, stdout)
})
