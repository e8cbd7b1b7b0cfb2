// Empty projects that install the package as a user would. `npm run test:package` says which tarball and Nodes.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

assert(process.env.PACKAGE_UNDER_TEST, 'Run these tests with: npm run test:package, or test:bundlers')
export const { tarball, nodes, git, bun, short } = JSON.parse(process.env.PACKAGE_UNDER_TEST)

export const repository = fileURLToPath(new URL('../../..', import.meta.url))
export const tool = (name) => join(repository, 'test/system/package/node_modules/.bin', name)

/** What fixtures/job.cjs prints when all is well. */
export const ANSWER = '{"success":true,"result":[2,4,6],"logs":["doubling"]}\n'

/** Without the settings of the npm that started the tests. */
export const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)),
)

export class Project {
  folder = mkdtempSync(join(tmpdir(), 'codemode package '))
  installed = join(this.folder, 'node_modules/codemode-isolate')

  constructor() {
    process.once('exit', () => rmSync(this.folder, { recursive: true, force: true }))
    writeFileSync(join(this.folder, 'package.json'), '{ "private": true, "type": "module" }')
    cpSync(new URL('fixtures', import.meta.url), this.folder, { recursive: true })
  }

  /** `files` maps a path in the project to what is copied there, before anything is installed. */
  static withTarball(files = {}) {
    const project = new Project()
    for (const [path, source] of Object.entries(files))
      cpSync(source, join(project.folder, path), { recursive: true })
    project.run('npm', ['install', '--ignore-scripts', '--prefer-offline', '--no-audit', tarball])
    return project
  }

  attempt(command, args, env) {
    return spawnSync(command, args, {
      cwd: this.folder,
      encoding: 'utf8',
      env: { ...userEnvironment, ...env },
    })
  }

  run(command, args, env) {
    const { status, stdout, stderr, error } = this.attempt(command, args, env)
    assert.equal(status, 0, `${command} ${args.join(' ')}\n${error ?? ''}${stdout}${stderr}`)
    return { stdout, stderr }
  }

  /** With an empty PATH there is no compiler to fall back on. */
  node(args, binary = process.execPath) {
    return this.run(binary, args, { PATH: '' })
  }

  /** A warning would mean that a fallback did the job. */
  assertAnswers(args, binary) {
    assert.deepEqual(this.node(args, binary), { stdout: ANSWER, stderr: '' })
  }

  /** Node 20 has no SQLite of its own, so it borrows the repository's driver. */
  assertPausesAndResumes(binary) {
    const driver = 'node_modules/better-sqlite3'
    if (!existsSync(join(this.folder, driver)))
      symlinkSync(join(repository, driver), join(this.folder, driver))
    const database = join(mkdtempSync(join(this.folder, 'store-')), 'runs.db')
    const step = (name) =>
      this.node(['--disable-warning=ExperimentalWarning', 'pause.js', database, name], binary)
    assert.deepEqual(step('start'), { stdout: 'reserve\nPaused\n', stderr: '' })
    assert.deepEqual(step('approve'), { stdout: 'refund 7\nrefunded\n', stderr: '' })
  }

  /** Its last comment says what it prints. */
  assertRunsReadmeExample(binary) {
    const [, example] = /^```js\n([^]*?)^```/m.exec(readFileSync(join(repository, 'README.md'), 'utf8'))
    writeFileSync(join(this.folder, 'app.mjs'), example)
    assert.deepEqual(this.node(['app.mjs'], binary), { stdout: example.split('// ').pop(), stderr: '' })
  }
}
