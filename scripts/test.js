// `npm test` runs everything. `npm test -- core` runs GoogleTest, `-- node` node:test, `-- test/AREA` a part of it.
import { availableParallelism } from 'node:os'
import { normalize } from 'node:path'
import { buildCore } from './lib/cmake.js'
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { buildProduct, buildTypes } from './lib/product.js'
import { main, run, runSteps, SetupError } from './lib/project.js'

const jobs = availableParallelism()

/** @param {'plain' | 'sanitized'} variant */
function testCore(variant) {
  const folder = buildCore(variant)
  run('ctest', ['--test-dir', folder, '--output-on-failure', '--no-tests=error', '--parallel', String(jobs)])
}

/**
 * @param {string[]} files
 * @param {number} concurrency
 */
function testNode(files, concurrency) {
  const options = ['--test-reporter=spec', `--test-concurrency=${concurrency}`, '--test-timeout=300000']
  run(process.execPath, ['--no-node-snapshot', '--test', ...options, ...files])
}

/**
 * @param {string[]} prefixes
 * @returns {import('./lib/project.js').Step[]}
 */
function nodeSteps(prefixes) {
  // test/package/ checks a tarball, so `npm run test:package` runs it.
  const all = listFiles('test', /^test\/(?!package\/).*\.test\.js$/, { recursive: true })
  const unknown = prefixes.find((prefix) => !all.some((file) => file.startsWith(prefix)))
  if (unknown) throw new SetupError(`No test matches "${unknown}". Give core, node, or a path under test/.`)
  const files = all.filter((file) => prefixes.some((prefix) => file.startsWith(prefix)))
  const runaway = files.filter((file) => file.startsWith('test/runaway/'))
  const ordinary = files.filter((file) => !runaway.includes(file))
  const steps = []
  if (ordinary.length > 0) {
    steps.push({ name: `node:test on ${process.version}`, run: () => testNode(ordinary, jobs) })
  }
  // These fill the memory and the cores on purpose, so nothing runs beside them.
  if (runaway.length > 0) {
    steps.push({ name: `Runaway programs on ${process.version}`, run: () => testNode(runaway, 1) })
  }
  return steps
}

await main(() => {
  const parts = process.argv.length > 2 ? process.argv.slice(2) : ['core', 'node']
  const prefixes = parts
    .filter((part) => part !== 'core')
    .map((part) => (part === 'node' ? 'test/' : normalize(part)))
  const steps = nodeSteps(prefixes)
  if (steps.length > 0) {
    ensureDependencies()
    buildProduct()
    // The samples in the docs are compiled against the declarations.
    steps.unshift({ name: 'Types', run: buildTypes })
  }
  if (parts.includes('core')) {
    steps.unshift(
      { name: 'GoogleTest', run: () => testCore('plain') },
      { name: 'GoogleTest under ASan and UBSan', run: () => testCore('sanitized') },
    )
  }
  return runSteps(steps)
})
