import assert from 'node:assert/strict'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { nodes, Project, repository, tarball, tool } from './support.js'

/** Amazon Linux 2023 has glibc 2.34. */
const LAMBDA_GLIBC_MINOR = 34

const project = Project.withTarball()

for (const [major, node] of Object.entries(nodes)) {
  test(`Node ${major} runs the job with no compiler and no install script`, () => {
    project.assertAnswers(['--no-node-snapshot', 'module.js', 'IsolatedVmCodeModeTransport'], node)
    project.assertAnswers(['module.js', 'ProcessCodeModeTransport'], node)
    project.assertAnswers(['quickjs.js'], node)
    project.assertAnswers(['commonjs.cjs'], node)
    project.assertRunsReadmeExample(node)
  })

  test(`Node ${major} pauses a run, and resumes it in another process`, () =>
    project.assertPausesAndResumes(node))
}

test('require and import give the same objects, for every entry that needs no peer', () => {
  const script = `for (const entry of ['', '/quickjs', '/e2b', '/mcp', '/ai-sdk', '/openai-agents', '/openapi', '/sqlite', '/postgres']) {
    const required = require('codemode-isolate' + entry)
    import('codemode-isolate' + entry).then((imported) => assert.equal(required, imported))
  }`
  assert.equal(project.node(['--input-type=commonjs', '--eval', script]).stderr, '')
})

test(
  "the binaries need only the C library, no newer than AWS Lambda's, and export nothing of cJSON",
  { skip: process.platform !== 'linux' },
  () => {
    const folder = join(project.installed, `prebuilds/linux-${process.arch}`)
    const binaries = readdirSync(folder)
    assert(binaries.length >= Object.keys(nodes).length)
    for (const binary of binaries) {
      const { stdout } = project.run('readelf', ['--wide', '--dynamic', '--dyn-syms', join(folder, binary)])
      for (const [, library] of stdout.matchAll(/NEEDED.*\[(.*)\]/g)) {
        assert.match(library, /^(lib(c|m|dl|pthread|gcc_s)\.so|ld-linux)/)
      }
      const { stdout: versions } = project.run('readelf', ['--version-info', join(folder, binary)])
      const needed = [...versions.matchAll(/Name: GLIBC_(\S+)/g)].map(([, version]) => version)
      assert(needed.length > 0)
      for (const version of needed)
        assert(/^2\.(\d+)/.exec(version)?.[1] <= LAMBDA_GLIBC_MINOR, `${binary} needs GLIBC_${version}`)
      assert.match(stdout, /NODELETE/)
      assert.doesNotMatch(stdout, /RPATH|RUNPATH|cJSON/)
    }
  },
)

test('the notices name what is linked in and bundled', () => {
  const notices = readFileSync(join(project.installed, 'THIRD-PARTY-NOTICES.txt'), 'utf8')
  assert.match(notices, /^cJSON 1\.\d+\.\d+/m)
  for (const name of ['node-addon-api', '@babel/parser', 'Fabrice Bellard', 'zod-to-json-schema']) {
    assert(notices.includes(name), name)
  }
})

test('the command is installed', () => {
  const { stdout } = project.run('node_modules/.bin/codemode-isolate', ['doctor'])
  assert.match(stdout, /works +ProcessCodeModeTransport/)
})

test('the types compile from an ES module and from CommonJS, with no peer installed', () => {
  copyFileSync(join(project.folder, 'typed.ts'), join(project.folder, 'typed-commonjs.cts'))
  const types = ['--typeRoots', join(repository, 'node_modules/@types'), '--types', 'node']
  const options = ['--strict', '--noEmit', '--module', 'node16', '--target', 'es2022', ...types]
  project.run(join(repository, 'node_modules/.bin/tsc'), [...options, 'typed.ts', 'typed-commonjs.cts'])
})

test('publint finds nothing', () => {
  project.run(tool('publint'), ['run', '--strict', tarball])
})

test('are-the-types-wrong finds nothing', () => {
  project.run(tool('attw'), [tarball])
})
