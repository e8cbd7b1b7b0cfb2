// Production builds of a route, each served by `next start` and from its standalone folder.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { Project, short, userEnvironment } from '../package/support.js'
import { assertReport, filesNamed, here } from './support.js'

const NEXT = 'node_modules/next/dist/bin/next'
const HOSTNAME = '127.0.0.1'

const project = Project.withTarball({
  '.': here('next-app'),
  ...filesNamed('package.json', 'package-lock.json', 'report.js'),
})

async function freePort() {
  const probe = createServer().listen(0, HOSTNAME)
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  return port
}

async function reportOf(cwd, args, env) {
  const PORT = await freePort()
  const server = spawn(process.execPath, args, { cwd, env: { ...userEnvironment, ...env, HOSTNAME, PORT } })
  try {
    let output = ''
    await new Promise((resolve, reject) => {
      server.stdout.on('data', (text) => /Ready in/.test((output += text)) && resolve())
      server.stderr.on('data', (text) => (output += text))
      server.once('exit', () => reject(new Error(output)))
    })
    const response = await fetch(`http://${HOSTNAME}:${PORT}/run`, { method: 'POST' })
    assert.equal(response.status, 200, output)
    return await response.json()
  } finally {
    server.kill('SIGKILL')
  }
}

for (const [bundler, isExternal, isInShort] of [
  ['turbopack', true, true],
  ['turbopack', false, false],
  ['webpack', true, false],
  ['webpack', false, true],
]) {
  const title = `${bundler}, ${isExternal ? 'with' : 'without'} serverExternalPackages`
  test(title, { skip: short && !isInShort && 'left out by --short' }, async (t) => {
    const env = { NEXT_TELEMETRY_DISABLED: '1', EXTERNAL: isExternal ? '1' : '' }
    rmSync(join(project.folder, '.next'), { recursive: true, force: true })
    const { stdout, stderr } = project.run(process.execPath, [NEXT, 'build', `--${bundler}`], env)
    // webpack warns of a dynamic import in the OpenAPI parser, but must not of a file of ours.
    assert.doesNotMatch(stdout + stderr, isExternal ? /warning/i : /\n\n\.\/node_modules\/codemode-isolate\//)
    const setting = isExternal ? undefined : /serverExternalPackages: \['codemode-isolate'\]/

    assertReport(await reportOf(project.folder, [NEXT, 'start', '--hostname', HOSTNAME], env), true, setting)

    // Away from the project's node_modules, as in a container.
    const deployed = mkdtempSync(join(tmpdir(), 'codemode-standalone-'))
    t.after(() => rmSync(deployed, { recursive: true }))
    cpSync(join(project.folder, '.next/standalone'), deployed, { recursive: true, verbatimSymlinks: true })
    assertReport(await reportOf(deployed, ['server.js'], env), isExternal, setting)
  })
}
