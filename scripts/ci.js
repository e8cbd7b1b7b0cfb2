// The steps of .ci/run. What does not depend on the version of Node is done once.
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { fromCondaForge, NODE_MAJORS, runOnNode } from './lib/nodes.js'
import { isOnPath, main, run, runSteps } from './lib/project.js'
import { ensureSystemTools } from './lib/system-tools.js'

/** Slow, and no different on another Node: the machine's own has run them. */
const ONCE = [
  'test/runaway/process',
  'test/runaway/quickjs',
  'test/quickjs/browser',
  'test/conformance/stdio',
  'test/conformance/quickjs',
  'test/declarations',
  'test/search',
  'test/stores/postgres',
]
/** These hardly touch V8's API, and some need a newer Node than the machine may have. */
const AGAIN_ON_24_ONLY = [
  'test/bench',
  'test/cli',
  'test/conformance/e2b',
  'test/docs',
  'test/frameworks',
  'test/mcp',
  'test/quickjs',
  'test/sandbox',
  'test/schema',
  'test/soak',
  'test/stores/crash',
]

/** @param {number} major */
function testOnNode(major) {
  const inFull = major === 24
  const skipped = inFull ? ONCE : [...ONCE, ...AGAIN_ON_24_ONLY]
  const args = ['scripts/test.js', 'node', ...skipped.map((path) => `--skip=${path}`)]
  runOnNode(major, args, { RUNAWAY_STRIDE: inFull ? '1' : '4' })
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
    { name: "The peers' oldest versions", run: () => run('npm', ['run', 'test:floors']) },
    { name: 'The release tarball', run: () => run('npm', ['run', 'test:package']) },
  ])
})
