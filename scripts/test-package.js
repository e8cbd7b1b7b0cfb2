// `npm run test:package` builds the release tarball and uses it as a user would. `-- --git` also installs HEAD
// from a git URL, which builds everything once more.
import { ensureDependencies } from './lib/dependencies.js'
import { NODE_MAJORS, nodeBinary } from './lib/nodes.js'
import { main } from './lib/project.js'
import { buildRelease, testTarball } from './lib/release.js'
import { ensureSqliteDriver } from './lib/sqlite-driver.js'

await main(() => {
  ensureDependencies()
  ensureDependencies('test/system/package')
  ensureSqliteDriver()
  testTarball('test/system/package', {
    tarball: buildRelease(),
    nodes: Object.fromEntries(NODE_MAJORS.map((major) => [major, nodeBinary(major)])),
    git: process.argv.includes('--git'),
  })
})
