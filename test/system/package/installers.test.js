import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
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
  project.assertPausesAndResumes()
  project.assertAnswers(['quickjs.js'])
})
