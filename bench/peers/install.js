// Installs the packages that the benchmark compares against, and compiles isolated-vm where it has no prebuild.
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { nodePrefix } from '../../scripts/lib/addon.js'
import { ensureDependencies, readJson } from '../../scripts/lib/dependencies.js'
import { withLock } from '../../scripts/lib/lock.js'
import { capture, root, say } from '../../scripts/lib/project.js'

export const NODE_MAJOR = Number(process.versions.node.split('.')[0])
/** The newest isolated-vm that supports this Node. */
export const ISOLATED_VM = `isolated-vm-${NODE_MAJOR >= 24 ? 7 : NODE_MAJOR >= 22 ? 6 : 5}`

const PEERS = 'bench/peers'
/** @param {string} name */
const folderOf = (name) => join(root, PEERS, 'node_modules', name)

/**
 * @param {string} name
 * @returns {string} The installed version.
 */
export function installPeer(name) {
  ensureDependencies(PEERS)
  return readJson(join(folderOf(name), 'package.json')).version
}

/**
 * @param {string} name One of the project's own development dependencies.
 * @returns {string} The installed version.
 */
export function installFromProject(name) {
  ensureDependencies()
  return readJson(join(root, 'node_modules', name, 'package.json')).version
}

export function installIsolatedVm() {
  const version = installPeer(ISOLATED_VM)
  const cwd = folderOf(ISOLATED_VM)
  withLock('isolated-vm', () => {
    if (spawnSync(process.execPath, ['-e', 'require("./")'], { cwd, stdio: 'ignore' }).status === 0) return
    say(`Compiling isolated-vm ${version} for Node ${process.version}. This takes a few minutes, once`)
    // npm's own `nodedir` setting would win over a flag, and may name another Node's headers.
    const env = { ...process.env, npm_config_nodedir: nodePrefix() }
    const nodeGyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js')
    capture(process.execPath, [nodeGyp, 'rebuild', '--release', '-j', 'max'], { cwd, env })
  })
  return version
}
