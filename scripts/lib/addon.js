// Builds the addon for the Node that is running, in a folder of that Node's own.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { cjsonSourceDirectory } from './cjson.js'
import { holds, listFiles, publish } from './files.js'
import { withLock } from './lock.js'
import { capture, root, run, say } from './project.js'
import { ensureSystemTools } from './system-tools.js'

const require = createRequire(import.meta.url)
const abi = process.versions.modules

/** @typedef {{ os: 'linux' | 'mac', arch: string, tools: Record<string, string> }} CrossTarget `tools` are make's variables. */

/** Where lib/core/native-files.cts looks for it. */
function prebuildPath() {
  const isMusl =
    process.platform === 'linux' && readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  return `prebuilds/${process.platform}-${process.arch}/node-${abi}${isMusl ? '-musl' : ''}.node`
}

/** The installation of the running Node, if it came with its headers. Otherwise node-gyp downloads them. */
export function nodePrefix() {
  const prefix = join(process.execPath, '../..')
  return existsSync(join(prefix, 'include/node/common.gypi')) ? prefix : undefined
}

/**
 * Writes a file that includes all of binding/, so that V8's headers, most of the work, are parsed once.
 * Only under this name does clang's analyzer look into the included files.
 * @param {string} folder
 */
export function writeUnifiedBinding(folder) {
  const path = join(folder, 'UnifiedSource.cc')
  const includes = listFiles('binding', /\.cc$/, { recursive: true }).map(
    (file) => `#include "${file}" // NOLINT(bugprone-suspicious-include)\n`,
  )
  publish(path, includes.join(''))
  return path
}

/**
 * node-gyp always builds beside binding.gyp, so each ABI's folder mirrors the project with links.
 * @returns {Record<string, string>}
 */
function links() {
  const includes = join(nodePrefix() ?? '', 'include')
  return {
    'binding.gyp': join(root, 'binding.gyp'),
    binding: join(root, 'binding'),
    csrc: join(root, 'csrc'),
    test: join(root, 'test'),
    cjson: cjsonSourceDirectory(),
    'node-addon-api': dirname(require.resolve('node-addon-api/package.json')),
    // A Node that links to a shared libuv, as conda-forge's does, has uv.h here and not in include/node.
    ...(existsSync(`${includes}/uv.h`) && { 'uv/uv.h': `${includes}/uv.h`, 'uv/uv': `${includes}/uv` }),
  }
}

/**
 * Writes the Makefile, unless nothing that it depends on has changed.
 * @param {string} folder
 * @param {string[]} options For node-gyp.
 */
function configure(folder, options) {
  const prefix = nodePrefix()
  const sources = listFiles('csrc', /\.c$/, { recursive: true })
  const inputs = JSON.stringify([
    process.version,
    prefix,
    options,
    links(),
    sources,
    readFileSync(join(root, 'binding.gyp'), 'utf8'),
  ])
  const stamp = join(folder, 'configured.json')
  if (holds(stamp, inputs)) return

  for (const [name, target] of Object.entries(links())) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    rmSync(join(folder, name), { force: true })
    symlinkSync(target, join(folder, name))
  }
  // npm's own `nodedir` setting would win over a flag, and may name another Node's headers.
  const env = { ...process.env, npm_config_nodedir: prefix, npm_package_config_node_gyp_nodedir: prefix }
  const args = [require.resolve('node-gyp/bin/node-gyp.js'), 'configure', ...options]
  capture(process.execPath, args, { cwd: folder, env })
  publish(stamp, inputs)
}

/**
 * Leaves the binary under prebuilds/ in `home`, or for another platform as addon.node.
 * @param {{ home?: string, sanitizer?: string, cross?: CrossTarget }} [options]
 */
export function buildAddon({ home = '.', sanitizer = '', cross } = {}) {
  ensureSystemTools('compiler', 'make', 'python')
  const folder = join(root, home, `build/addon-${abi}`)
  const destination = join(home, cross ? 'addon.node' : prebuildPath())
  withLock(`addon-${abi}-${basename(resolve(root, home))}`, () => {
    writeUnifiedBinding(folder)
    // Every parse writes this variable, and our threads parse side by side.
    const cjson = readFileSync(join(cjsonSourceDirectory(), 'cJSON.c'), 'utf8')
    publish(
      join(folder, 'cJSON.c'),
      cjson.replace('static error global', 'static _Thread_local error global'),
    )
    const platform = cross ? [`--arch=${cross.arch}`, '--', `-DOS=${cross.os}`] : ['--']
    configure(folder, [...platform, `-Dsanitizer=${sanitizer}`])
    const tools = Object.entries(cross?.tools ?? {}).map(([name, command]) => `${name}=${command}`)
    const make = ['-C', join(folder, 'build'), 'BUILDTYPE=Release', ...tools]
    if (/\b(CC|CXX)\(target\)/.test(capture('make', [...make, '--dry-run']))) {
      say(`Compiling the addon for Node ${process.version} into ${destination}`)
    }
    run('make', [...make, `-j${availableParallelism()}`], { stdio: ['ignore', 'ignore', 'inherit'] })
    publish(join(root, destination), readFileSync(join(folder, 'build/Release/codemode_isolate.node')))
  })
}
