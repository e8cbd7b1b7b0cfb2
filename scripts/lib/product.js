// The steps from a bare clone to a product that runs. Each is quick when it has nothing to do.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { buildAddon } from './addon.js'
import { ensureBuildDependencies } from './dependencies.js'
import { root, run, say, SetupError } from './project.js'

/** The first Node that can `require()` an ES module. */
function checkNodeVersion() {
  if (process.features.require_module) return
  throw new SetupError(`This is Node ${process.version}. Install Node 20.19, 22.12 or a later one.`)
}

export function buildProduct() {
  checkNodeVersion()
  ensureBuildDependencies()
  buildAddon()
  if (!existsSync(join(root, 'dist'))) say('Compiling lib/ and the WebAssembly core into dist/')
  // In a process of its own, since it imports packages that may have been installed a moment ago.
  run(process.execPath, ['scripts/build-lib.js'])
}

/** Type-checks lib/ and writes its declarations into dist/. */
export function buildTypes() {
  say('Type-checking lib/ and writing its declarations')
  run(
    process.execPath,
    ['node_modules/typescript/bin/tsc', '--incremental', '--tsBuildInfoFile', 'dist/.tsbuildinfo'],
    {
      stdio: ['ignore', process.stderr, 'inherit'],
    },
  )
}
