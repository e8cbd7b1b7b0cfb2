// `npm test` runs everything. `npm test -- core` runs GoogleTest, `-- node` node:test, `-- test/AREA` a part of it.
// `--skip=test/AREA` leaves a part out.
import { availableParallelism } from 'node:os'
import { normalize } from 'node:path'
import { parseArgs } from 'node:util'
import { buildCore, testCore } from './lib/cmake.js'
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { buildProduct, buildTypes } from './lib/product.js'
import { main, run, runSteps, SetupError } from './lib/project.js'
import { SkipList } from './lib/skips.js'
import { ensureSqliteDriver } from './lib/sqlite-driver.js'

const jobs = availableParallelism()
/** Most files spend half of their time waiting for a timeout, a server or a child. */
const FILES_PER_CORE = 2
const skips = new SkipList()

/** These make an isolate in their own process. All other files run on plain `node`, as most hosts do. */
const NEEDS_ISOLATE = /\/isolate\.test\.js$|^test\/(system\/soak\/|adapters\/mastra)/

/** @param {'plain' | 'sanitized'} variant */
function buildAndTestCore(variant) {
  const folder = buildCore(variant)
  testCore(folder)
  skips.addFromCTest(folder)
}

/**
 * @param {string[]} files
 * @param {{ concurrency?: number, flags?: string[] }} how
 */
function testNode(files, { concurrency = FILES_PER_CORE * jobs, flags = [] }) {
  const options = [...skips.reporterOptions(), `--test-concurrency=${concurrency}`, '--test-timeout=300000']
  run(process.execPath, [...flags, '--test', ...options, ...files])
}

/** @type {(prefixes: string[], file: string) => boolean} */
const isUnder = (prefixes, file) => prefixes.some((prefix) => file.startsWith(prefix))

/**
 * @param {string[]} prefixes
 * @param {string[]} skipped
 * @returns {import('./lib/project.js').Step[]}
 */
function nodeSteps(prefixes, skipped) {
  // These two check a tarball, and have commands of their own.
  const all = listFiles('test', /^test\/(?!system\/(package|bundlers)\/|.*node_modules\/).*\.test\.js$/, {
    recursive: true,
  })
  const unknown = [...prefixes, ...skipped].find((prefix) => !all.some((file) => file.startsWith(prefix)))
  if (unknown) throw new SetupError(`No test matches "${unknown}". Give core, node, or a path under test/.`)
  const files = all.filter((file) => isUnder(prefixes, file) && !isUnder(skipped, file))
  const runaway = files.filter((file) => file.startsWith('test/system/runaway/'))
  const ordinary = files.filter((file) => !runaway.includes(file))
  const groups = [
    { name: 'node:test', group: ordinary.filter((file) => !NEEDS_ISOLATE.test(file)) },
    {
      name: 'node:test with --no-node-snapshot',
      group: ordinary.filter((file) => NEEDS_ISOLATE.test(file)),
      flags: ['--no-node-snapshot'],
    },
    // These fill the memory and the cores on purpose, so nothing runs beside them.
    { name: 'Runaway programs', group: runaway, concurrency: 1 },
  ]
  return groups
    .filter(({ group }) => group.length > 0)
    .map(({ name, group, ...how }) => ({
      name: `${name} on ${process.version}`,
      run: () => testNode(group, how),
    }))
}

await main(async () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { skip: { type: 'string', multiple: true, default: [] } },
  })
  const parts = positionals.length > 0 ? positionals : ['core', 'node']
  const prefixes = parts
    .filter((part) => part !== 'core')
    .map((part) => (part === 'node' ? 'test/' : normalize(part)))
  const steps = nodeSteps(prefixes, values.skip)
  if (steps.length > 0) {
    ensureDependencies()
    buildProduct()
    ensureSqliteDriver()
    // The samples in the docs are compiled against the declarations.
    steps.unshift({ name: 'Types', run: buildTypes })
  }
  if (parts.includes('core')) {
    steps.unshift(
      { name: 'GoogleTest', run: () => buildAndTestCore('plain') },
      { name: 'GoogleTest under ASan and UBSan', run: () => buildAndTestCore('sanitized') },
    )
  }
  await runSteps(steps)
  console.error(skips.summary())
})
