// `npm run test:package` builds the release tarball and uses it as a user would. `-- --git` also installs HEAD
// from a git URL, which builds everything once more.
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { NODE_MAJORS, nodeBinary } from './lib/nodes.js'
import { main, run } from './lib/project.js'
import { buildRelease } from './lib/release.js'

await main(() => {
  ensureDependencies()
  ensureDependencies('test/package')
  const subject = {
    tarball: buildRelease(),
    nodes: Object.fromEntries(NODE_MAJORS.map((major) => [major, nodeBinary(major)])),
    git: process.argv.includes('--git'),
  }
  const options = ['--test', '--test-reporter=spec', '--test-concurrency=2']
  run(process.execPath, [...options, ...listFiles('test/package', /\.test\.js$/)], {
    env: { ...process.env, PACKAGE_UNDER_TEST: JSON.stringify(subject) },
  })
})
