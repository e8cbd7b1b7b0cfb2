import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { git, Project, repository, tarball, tool } from './support.js'

const IN_PROCESS = ['--no-node-snapshot', 'module.js', 'IsolatedVmCodeModeTransport']

test('pnpm installs a package that works', () => {
  const project = new Project()
  project.run(tool('pnpm'), [
    'add',
    '--ignore-scripts',
    '--store-dir',
    join(repository, '.cache/pnpm'),
    tarball,
  ])
  project.assertAnswers(IN_PROCESS)
  project.assertAnswers(['commonjs.cjs', 'ProcessCodeModeTransport'])
  project.assertAnswers(['quickjs.js'])
})

test('npm builds a package that works from a git URL', { skip: !git && 'slow: add `-- --git`' }, () => {
  const project = new Project()
  project.run('npm', ['install', `git+${pathToFileURL(repository)}`])
  project.assertAnswers(IN_PROCESS)
  project.assertRunsReadmeExample()
  project.assertAnswers(['quickjs.js'])
})

test('an application bundled with esbuild', async (t) => {
  const project = Project.withTarball()
  const formats = { esm: 'mjs', cjs: 'cjs' }
  const bundle = (entry, format, name, external = []) =>
    build({
      absWorkingDir: project.folder,
      entryPoints: [entry],
      outfile: `out/${name}.${formats[format]}`,
      bundle: true,
      minify: true,
      platform: 'node',
      logLevel: 'silent',
      format,
      external,
    })

  for (const [format, extension] of Object.entries(formats)) {
    await t.test(`runs isolates as ${format}, with the package external`, async () => {
      await bundle('module.js', format, 'external', ['codemode-isolate'])
      project.assertAnswers([
        '--no-node-snapshot',
        `out/external.${extension}`,
        'IsolatedVmCodeModeTransport',
      ])
      project.assertAnswers([`out/external.${extension}`, 'ProcessCodeModeTransport'])
    })
    await bundle('quickjs.js', format, 'quickjs')
    await bundle('module.js', format, 'inlined')
  }

  rmSync(join(project.folder, 'node_modules'), { recursive: true })
  for (const [format, extension] of Object.entries(formats)) {
    await t.test(`runs QuickJS as ${format}, with nothing external`, () => {
      project.assertAnswers([`out/quickjs.${extension}`])
    })
    await t.test(`is told what to do when it inlines the root entry as ${format}`, () => {
      const args = ['--no-node-snapshot', `out/inlined.${extension}`, 'IsolatedVmCodeModeTransport']
      assert.match(
        project.attempt(process.execPath, args).stderr,
        /^Error: .*keep codemode-isolate external/m,
      )
    })
  }
})
