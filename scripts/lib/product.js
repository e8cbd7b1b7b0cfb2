// The steps from a bare clone to a product that runs. Each is quick when it has nothing to do.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { buildAddon } from './addon.js'
import { ensureBuildDependencies, ensureDependencies } from './dependencies.js'
import { root, run, say, SetupError } from './project.js'

/** The first Node that can `require()` an ES module. */
function checkNodeVersion() {
  if (process.features.require_module) return
  throw new SetupError(`This is Node ${process.version}. Install Node 20.19, 22.12 or a later one.`)
}

/** @param {{ wasm?: boolean }} [options] */
export function buildProduct({ wasm = true } = {}) {
  checkNodeVersion()
  ensureBuildDependencies()
  buildAddon()
  if (!existsSync(join(root, 'dist'))) say('Compiling lib/ into dist/')
  if (!wasm) say('Leaving out the WebAssembly, which only QuickJS needs; `npm run build` adds it')
  // In a process of its own, since it imports packages that may have been installed a moment ago.
  run(process.execPath, ['scripts/build-lib.js', ...(wasm ? [] : ['--without-wasm'])])
}

/** Type-checks lib/ and writes its declarations into dist/. */
export function buildTypes() {
  // The adapters are typed by the frameworks themselves.
  ensureDependencies()
  say('Type-checking lib/ and writing its declarations')
  run(
    process.execPath,
    ['node_modules/typescript/bin/tsc', '--incremental', '--tsBuildInfoFile', 'dist/.tsbuildinfo'],
    {
      stdio: ['ignore', process.stderr, 'inherit'],
    },
  )
}

/**
 * Runs a script with the flag that the isolate needs, passes signals on to it, and takes over its exit code.
 * @param {string} script
 * @param {string[]} args
 */
export async function runOnProduct(script, args) {
  // npm moves to the repository's root, but the user's paths start from where they typed the command.
  const cwd = process.env.INIT_CWD ?? root
  const command = ['--no-node-snapshot', join(root, script), ...args]
  const child = spawn(process.execPath, command, { cwd, stdio: 'inherit' })
  for (const signal of /** @type {const} */ (['SIGTERM', 'SIGINT', 'SIGHUP']))
    process.on(signal, () => child.kill(signal))
  const [code] = await once(child, 'exit')
  process.exitCode = code ?? 1
}
