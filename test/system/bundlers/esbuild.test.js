import assert from 'node:assert/strict'
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { build } from 'esbuild'
import { ANSWER, bun, Project } from '../package/support.js'
import { assertReport, filesNamed } from './support.js'

const project = Project.withTarball(filesNamed('main.js', 'report.js', 'in-memory.js', 'ended-worker.js'))
const reportOf = (...args) => JSON.parse(project.node(args).stdout)

async function bundle(entry, format, name, external = []) {
  const outfile = `out/${name}.${format === 'esm' ? 'mjs' : 'cjs'}`
  const options = { bundle: true, minify: true, platform: 'node', logLevel: 'silent' }
  const { warnings } = await build({
    ...options,
    absWorkingDir: project.folder,
    entryPoints: [entry],
    outfile,
    format,
    external,
  })
  assert.deepEqual(warnings, [])
  return outfile
}

function withoutNodeModules(t) {
  const [present, away] = ['node_modules', 'away'].map((name) => join(project.folder, name))
  renameSync(present, away)
  t.after(() => renameSync(away, present))
}

for (const format of ['esm', 'cjs']) {
  test(`as ${format}, with the package external, it has the addon and no warning`, async () => {
    const app = await bundle('main.js', format, 'external', ['codemode-isolate'])
    assertReport(reportOf(app), true)
    assertReport(reportOf('--no-node-snapshot', app), true)
  })

  test(`as ${format}, with nothing external`, async (t) => {
    const app = await bundle('main.js', format, 'inlined')
    const chooser = await bundle('module.js', format, 'chooser')
    const quickJs = await bundle('quickjs.js', format, 'quickjs')

    await t.test('it finds the installed addon and helper, and names the setting', () => {
      assertReport(reportOf(app), true, /was bundled, and has.*--external:codemode-isolate/)
      assertReport(reportOf('--no-node-snapshot', app), true, /was bundled, and has/)
    })

    await t.test("it does not take another version's addon", (t) => {
      const path = join(project.installed, 'package.json')
      const manifest = readFileSync(path, 'utf8')
      t.after(() => writeFileSync(path, manifest))
      writeFileSync(path, JSON.stringify({ ...JSON.parse(manifest), version: '99.0.0' }))
      assertReport(reportOf(app), false, /uses QuickJS.*that of 99\.0\.0/)
    })

    await t.test('by itself it runs on QuickJS, and names the setting', (t) => {
      withoutNodeModules(t)
      assertReport(reportOf(app), false, /uses QuickJS.*--external:codemode-isolate/)
      const { stderr } = project.attempt(process.execPath, [chooser, 'ProcessCodeModeTransport'])
      assert.match(stderr, /^Error: .*Keep codemode-isolate external/m)
      project.assertAnswers([quickJs])
    })
  })
}

test('on Bun it runs on QuickJS, and the warning names Bun', () => {
  const onBun = (script) => project.run(bun, ['--no-install', script], { DO_NOT_TRACK: '1' })
  assertReport(JSON.parse(onBun('main.js').stdout), false, /uses QuickJS.*this is Bun/)
  assert.equal(onBun('in-memory.js').stdout, 'paid\n')
  assert.equal(onBun('ended-worker.js').stdout, '60000000\n2\n')
  assert.deepEqual(onBun('quickjs.js'), { stdout: ANSWER, stderr: '' })
})
