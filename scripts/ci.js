// The steps of .ci/run. What does not depend on the version of Node is done once.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { openSync, readFileSync } from 'node:fs'
import { constants, setPriority } from 'node:os'
import { join } from 'node:path'
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { fromCondaForge, NODE_MAJORS, runOnNode } from './lib/nodes.js'
import { isOnPath, main, root, run, runSteps, SetupError } from './lib/project.js'
import { runWithSmallDisk } from './lib/small-disk.js'
import { ensureSystemTools } from './lib/system-tools.js'

/** What depends on V8's API, or on a module that differs between Nodes. The machine's own Node runs everything. */
const ON_EVERY_NODE = [
  'test/engines/conformance/isolate',
  'test/engines/conformance/process',
  'test/engines/conformance/snapshot-flag',
  'test/realms/guest/isolate',
  'test/run/isolate',
  'test/system/runaway',
  'test/stores/sqlite',
  'test/engines/default',
  'test/engines/dormant/process',
  'test/engines/helpers',
  'test/engines/isolate',
  'test/engines/process',
  'test/engines/scheduler',
  'test/values/isolate',
]
/** Mostly what skips on an older Node. */
const ALSO_ON_24 = [
  'test/system/chat/server',
  'test/cli/conformance',
  'test/checks/e2b',
  'test/checks/process',
  'test/engines/conformance/e2b',
  'test/system/docs',
  'test/durable/process',
  'test/adapters',
  'test/sources/openapi',
  'test/engines/quickjs/hosts',
  'test/engines/sandbox/e2b',
]

/** @param {number} major */
function testOnNode(major) {
  const paths = major === 24 ? [...ON_EVERY_NODE, ...ALSO_ON_24] : ON_EVERY_NODE
  runOnNode(major, ['scripts/test.js', ...paths])
}

function checkWorkflows() {
  const actionlint = isOnPath('actionlint')
    ? 'actionlint'
    : fromCondaForge('actionlint', 'actionlint', 'install it')
  run(actionlint, listFiles('.github/workflows', /\.yml$/))
}

/** Each group mostly uses one core, so it runs in a second process, beside other steps. */
const SIDE_STEPS = {
  linters: [
    { name: 'Linters', run: () => run('npm', ['run', 'lint']) },
    { name: 'actionlint', run: checkWorkflows },
    { name: 'API report', run: () => run('npm', ['run', 'api', '--', '--check']) },
  ],
  packing: [
    { name: 'The release tarball', run: () => run('npm', ['run', 'test:package']) },
    { name: 'Bundlers and Bun', run: () => run('npm', ['run', 'test:bundlers', '--', '--short']) },
  ],
}

/**
 * Gives the step that waits for the group, and shows what it printed.
 * @param {keyof typeof SIDE_STEPS} group
 * @param {number} [priority]
 */
function startSideSteps(group, priority) {
  const log = join(root, `build/ci-${group}.log`)
  const output = openSync(log, 'w')
  const child = spawn(process.execPath, ['scripts/ci.js', group], { stdio: ['ignore', output, output] })
  if (priority !== undefined && child.pid) setPriority(child.pid, priority)
  const exit = once(child, 'exit')
  return {
    name: SIDE_STEPS[group].map(({ name }) => name).join(', '),
    async run() {
      const [code] = await exit
      console.error(readFileSync(log, 'utf8'))
      if (code !== 0) throw new SetupError('One of the steps above failed.')
    },
  }
}

await main(async () => {
  const group = /** @type {keyof typeof SIDE_STEPS | undefined} */ (process.argv[2])
  if (group) return runSteps(SIDE_STEPS[group])
  // Without these, the tests in a browser and on PostgreSQL would skip.
  ensureSystemTools('chromium', 'postgresql', 'pgbouncer', 'clangFormat', 'clangTidy')
  ensureDependencies()
  await runSteps([
    { name: `npm test on Node ${process.version}`, run: () => runWithSmallDisk('npm', ['test']) },
    { name: 'npm start', run: () => run('npm', ['start']) },
  ])
  // The tests kill a child that is slow to answer, so the linters get only the time that they leave.
  const linters = startSideSteps('linters', constants.priority.PRIORITY_LOW)
  const otherNodes = NODE_MAJORS.filter((major) => !process.version.startsWith(`v${major}.`))
  await runSteps([
    ...otherNodes.map((major) => ({ name: `Tests on Node ${major}`, run: () => testOnNode(major) })),
    linters,
  ])
  const packing = startSideSteps('packing')
  return runSteps([
    { name: 'Other platforms', run: () => run('npm', ['run', 'cross']) },
    { name: 'The oldest peers', run: () => run('npm', ['run', 'test:floors']) },
    { name: 'The addon under sanitizers', run: () => run('npm', ['run', 'sanitize', '--', '--short']) },
    packing,
  ])
})
