// The programs and libraries that building and testing need, and how to get the missing ones.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { installPackages } from './apt.js'
import { listFiles } from './files.js'
import { withLock } from './lock.js'
import { isOnPath, say, SetupError, succeeds } from './project.js'
import { unpacked, unpackPackages, useUnpacked } from './unpacked.js'

/**
 * @typedef {object} Need
 * @property {() => boolean} isMet
 * @property {string[]} apt Debian's packages.
 * @property {string[]} [brew] Homebrew's, unless it comes with Apple's command line tools.
 * @property {boolean} [needsRoot] It does not work from a private folder.
 */

/**
 * @param {string} name
 * @param {Partial<Need>} [details]
 * @returns {Need}
 */
const program = (name, details) => ({ isMet: () => isOnPath(name), apt: [name], ...details })

/**
 * @param {string} compiler
 * @param {string[]} flags
 * @param {string} source
 */
const compiles = (compiler, flags, source) => succeeds(compiler, [...flags, '-', '-o', '/dev/null'], source)

/** The folder that holds the C library for WebAssembly. */
export function wasiSysroot() {
  const candidates = [
    `${unpacked}/usr`,
    '/usr',
    '/opt/homebrew/share/wasi-sysroot',
    '/usr/local/share/wasi-sysroot',
  ]
  return (
    process.env.WASI_SYSROOT ?? candidates.find((path) => existsSync(`${path}/lib/wasm32-wasi`)) ?? '/usr'
  )
}

/**
 * The path of a server's program. Debian keeps those off an ordinary user's PATH.
 * @param {'postgres' | 'pgbouncer'} name
 */
export function findServer(name) {
  useUnpacked()
  const debian = ['/usr', `${unpacked}/usr`].flatMap((prefix) => [
    ...listFiles(`${prefix}/lib/postgresql`, /\/\d+$/)
      .map((version) => `${version}/bin`)
      .reverse(),
    `${prefix}/sbin`,
  ])
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), ...debian]
  return folders.map((folder) => join(folder, name)).find(existsSync)
}

/** @satisfies {Record<string, Need>} */
const NEEDS = {
  compiler: {
    isMet: () => 'CXX' in process.env || isOnPath('g++'),
    apt: ['g++'],
  },
  make: program('make'),
  python: { isMet: () => succeeds('python3', ['-c', 'import json']), apt: ['python3'] },
  patch: program('patch'),
  xz: program('xz', { apt: ['xz-utils'], brew: ['xz'] }),
  cmake: program('cmake', { brew: ['cmake'] }),
  googletest: {
    isMet: () =>
      ['/usr', '/usr/local', '/opt/homebrew', `${unpacked}/usr`].some((prefix) =>
        existsSync(`${prefix}/include/gtest/gtest.h`),
      ),
    apt: ['libgtest-dev'],
    brew: ['googletest'],
  },
  wasm: {
    isMet: () =>
      compiles(
        'clang',
        ['--target=wasm32-wasi', `--sysroot=${wasiSysroot()}`, '-xc'],
        '#include <stdio.h>\nint main(void) {}',
      ),
    apt: ['clang', 'lld', 'wasi-libc', 'libclang-rt-dev-wasm32'],
    brew: ['llvm', 'lld', 'wasi-libc', 'wasi-runtimes'],
  },
  libfuzzer: {
    isMet: () =>
      compiles('clang', ['-fsanitize=fuzzer,address', '-xc'], 'int LLVMFuzzerTestOneInput() { return 0; }'),
    apt: ['clang', 'libclang-rt-dev'],
    brew: ['llvm'],
  },
  arm64Compiler: program('aarch64-linux-gnu-g++', { apt: ['g++-aarch64-linux-gnu'], needsRoot: true }),
  qemu: program('qemu-aarch64', { apt: ['qemu-user'] }),
  clangFormat: program('clang-format', { brew: ['clang-format'] }),
  clangTidy: program('clang-tidy', { brew: ['llvm'] }),
  git: program('git'),
  chromium: program('chromium', { needsRoot: true, brew: ['chromium'] }),
  postgresql: {
    isMet: () => findServer('postgres') !== undefined,
    apt: ['postgresql'],
    brew: ['postgresql'],
  },
  pgbouncer: { isMet: () => findServer('pgbouncer') !== undefined, apt: ['pgbouncer'], brew: ['pgbouncer'] },
}

/** @param {Need[]} needs */
const aptPackages = (needs) => [...new Set(needs.flatMap((need) => need.apt))]

/** @param {Need[]} needs */
function remedy(needs) {
  if (isOnPath('apt-get'))
    return `Run: sudo apt-get update && sudo apt-get install ${aptPackages(needs).join(' ')}`
  if (process.platform !== 'darwin')
    return `Install your system's equivalent of: ${aptPackages(needs).join(' ')}`
  if (needs.some((need) => !need.brew)) return 'Run: xcode-select --install'
  return `Run: brew install ${needs.flatMap((need) => need.brew).join(' ')}`
}

/** npm runs `prepare` when someone installs this package, and that must never change their system. */
const mayInstall = () => process.getuid?.() === 0 && process.env.npm_lifecycle_event !== 'prepare'

/** @param {Need[]} needs */
function obtain(needs) {
  if (mayInstall()) {
    say(`Installing ${aptPackages(needs).join(', ')} with apt-get`)
    installPackages(aptPackages(needs))
  }
  // Installing does not help where another program of the same name comes first on the PATH.
  const packages = aptPackages(needs.filter((need) => !need.needsRoot && !need.isMet()))
  if (packages.length === 0) return
  say(`Unpacking ${packages.join(', ')} into .cache/system, which leaves the system as it is`)
  unpackPackages(packages)
}

/** @param {keyof typeof NEEDS} name */
export function hasSystemTool(name) {
  useUnpacked()
  return NEEDS[name].isMet()
}

/**
 * Installs whatever is missing, or throws with the one command that will.
 * @param {(keyof typeof NEEDS)[]} names
 */
export function ensureSystemTools(...names) {
  useUnpacked()
  /** @returns {Need[]} */
  const findMissing = () => names.map((name) => NEEDS[name]).filter((need) => !need.isMet())
  const missing = findMissing()
  if (missing.length === 0) return
  try {
    if (isOnPath('apt-get')) withLock('apt', () => obtain(missing))
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    console.error(error.message)
  }
  const stillMissing = findMissing()
  if (stillMissing.length > 0) throw new SetupError(`Some build tools are missing. ${remedy(stillMissing)}`)
}
