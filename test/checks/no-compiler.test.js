import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { scratch } from '../cli/command.js'

const root = fileURLToPath(new URL('../..', import.meta.url))

test('without a usable TypeScript, set-up gives the install command', (t) => {
  const write = scratch(t)
  const { folder } = write
  for (const name of ['dist', 'package.json'])
    cpSync(join(root, name), join(folder, name), { recursive: true })
  symlinkSync(join(root, 'prebuilds'), join(folder, 'prebuilds'), 'junction')
  mkdirSync(join(folder, 'node_modules'))
  for (const name of readdirSync(join(root, 'node_modules')).filter(
    (name) => !/^(@?typescript$|\.)/.test(name),
  ))
    symlinkSync(join(root, 'node_modules', name), join(folder, 'node_modules', name), 'junction')
  const app = write(
    'app.js',
    "(await import('codemode-isolate')).createCodeMode({ tools: {}, checks: { types: true } })",
  )
  const setUp = () => spawnSync(process.execPath, [app], { cwd: folder, env: {}, encoding: 'utf8' }).stderr

  assert.match(setUp(), /createCodeMode: the type check needs TypeScript.* Run: npm install typescript@6\n/)
  mkdirSync(join(folder, 'node_modules/typescript'))
  write('node_modules/typescript/package.json', { version: '7.0.0' })
  assert.match(setUp(), /found 7\.0\.0\. Run: npm install @typescript\/typescript6\n/)
})
