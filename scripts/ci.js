// The steps of .ci/run. What does not depend on the version of Node is done once.
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { fromCondaForge, NODE_MAJORS, runOnNode } from './lib/nodes.js'
import { isOnPath, main, run, runSteps } from './lib/project.js'
import { ensureSystemTools } from './lib/system-tools.js'

/** What depends on V8's API, or on a module that differs between Nodes. The machine's own Node runs everything. */
const ON_EVERY_NODE = [
  'test/conformance/isolate',
  'test/conformance/process',
  'test/conformance/snapshot-flag',
  'test/guest/isolate',
  'test/record/isolate',
  'test/runaway/abandoned',
  'test/runaway/isolate',
  'test/stores/sqlite',
  'test/transports',
  'test/values/isolate',
]
/** Mostly what skips on an older Node. */
const ALSO_ON_24 = [
  'test/chat/server',
  'test/checks/e2b',
  'test/checks/process',
  'test/conformance/e2b',
  'test/docs',
  'test/durable/process',
  'test/frameworks',
  'test/openapi',
  'test/quickjs/hosts',
  'test/sandbox/e2b',
]

/** @param {number} major */
function testOnNode(major) {
  const paths = major === 24 ? [...ON_EVERY_NODE, ...ALSO_ON_24] : ON_EVERY_NODE
  runOnNode(major, ['scripts/test.js', ...paths], { RUNAWAY_STRIDE: major === 24 ? '1' : '4' })
}

function checkWorkflows() {
  const actionlint = isOnPath('actionlint')
    ? 'actionlint'
    : fromCondaForge('actionlint', 'actionlint', 'install it')
  run(actionlint, listFiles('.github/workflows', /\.yml$/))
}

await main(() => {
  // Without these, the tests in a browser and on PostgreSQL would skip.
  ensureSystemTools('chromium', 'postgresql', 'pgbouncer')
  ensureDependencies()
  const otherNodes = NODE_MAJORS.filter((major) => !process.version.startsWith(`v${major}.`))
  return runSteps([
    { name: `npm test on Node ${process.version}`, run: () => run('npm', ['test']) },
    { name: 'npm start', run: () => run('npm', ['start']) },
    { name: 'Linters', run: () => run('npm', ['run', 'lint']) },
    { name: 'actionlint', run: checkWorkflows },
    { name: 'API report', run: () => run('npm', ['run', 'api', '--', '--check']) },
    ...otherNodes.map((major) => ({
      name: `Tests on Node ${major}`,
      run: () => testOnNode(major),
    })),
    { name: 'The release tarball', run: () => run('npm', ['run', 'test:package']) },
    { name: 'Bundlers and Bun', run: () => run('npm', ['run', 'test:bundlers', '--', '--short']) },
    { name: 'The oldest peers', run: () => run('npm', ['run', 'test:floors']) },
    { name: 'The addon under sanitizers', run: () => run('npm', ['run', 'sanitize', '--', '--short']) },
  ])
})
