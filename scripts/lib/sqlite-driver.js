// Node 20 has no node:sqlite, and since no install script is run, better-sqlite3 comes without its binary.
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { createRequire, isBuiltin } from 'node:module'
import { join } from 'node:path'
import { nodePrefix } from './addon.js'
import { readJson } from './dependencies.js'
import { publish } from './files.js'
import { withLock } from './lock.js'
import { cache, capture, root, say, succeeds } from './project.js'
import { ensureSystemTools } from './system-tools.js'

const driver = join(root, 'node_modules/better-sqlite3')
const BINARY = 'build/Release/better_sqlite3.node'
const TRY_DRIVER = `new (require('better-sqlite3'))(':memory:')`

/** @param {string} destination */
function compile(destination) {
  ensureSystemTools('compiler', 'make', 'python')
  say(`Compiling better-sqlite3, since Node ${process.version} has no node:sqlite`)
  const folder = join(cache, 'better-sqlite3/source')
  rmSync(folder, { recursive: true, force: true })
  for (const part of ['package.json', 'binding.gyp', 'deps', 'src']) {
    cpSync(join(driver, part), join(folder, part), { recursive: true })
  }
  const prefix = nodePrefix()
  const env = {
    ...process.env,
    npm_config_nodedir: prefix,
    npm_package_config_node_gyp_nodedir: prefix,
    // Optimising SQLite takes minutes, and tests and examples wait for the disk anyway.
    CFLAGS: `${process.env.CFLAGS ?? ''} -O0`,
    CXXFLAGS: `${process.env.CXXFLAGS ?? ''} -O0`,
  }
  const gyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js')
  capture(process.execPath, [gyp, 'rebuild', '--jobs', 'max'], { cwd: folder, env })
  publish(destination, readFileSync(join(folder, BINARY)))
  rmSync(folder, { recursive: true })
}

/** Makes `SqliteStore` work on the Node that is running. */
export function ensureSqliteDriver() {
  if (isBuiltin('node:sqlite') || succeeds(process.execPath, ['-e', TRY_DRIVER])) return
  const { version } = readJson(join(driver, 'package.json'))
  const built = join(cache, `better-sqlite3/${version}-node-${process.versions.modules}.node`)
  withLock('better-sqlite3', () => {
    if (!existsSync(built)) compile(built)
    publish(join(driver, BINARY), readFileSync(built))
  })
}
