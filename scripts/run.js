// Builds what is missing or stale, then runs a script against the product: `node scripts/run.js SCRIPT [ARGS…]`.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { ensureDependencies } from './lib/dependencies.js'
import { buildProduct } from './lib/product.js'
import { main, root } from './lib/project.js'

const [script = '', ...args] = process.argv.slice(2)
// npm moves to the repository's root, but the user's paths start from where they typed the command.
const cwd = process.env.INIT_CWD ?? process.cwd()

await main(() => {
  buildProduct()
  if (existsSync(join(dirname(script), 'package-lock.json'))) ensureDependencies(dirname(script))
  const command = ['--no-node-snapshot', resolve(root, script), ...args]
  process.exitCode = spawnSync(process.execPath, command, { cwd, stdio: 'inherit' }).status ?? 1
})
