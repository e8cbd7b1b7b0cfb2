import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { cjsonSourceDirectory } from './cjson.js'
import { withLock } from './lock.js'
import { capture, root, run, say } from './project.js'
import { ensureSystemTools } from './system-tools.js'

const VARIANTS = {
  plain: [],
  sanitized: ['-DCM_SANITIZE=ON'],
  fuzz: ['-DCM_FUZZ=ON', '-DCMAKE_C_COMPILER=clang', '-DCMAKE_CXX_COMPILER=clang++'],
  arm64: [
    '-DCMAKE_SYSTEM_NAME=Linux',
    '-DCMAKE_SYSTEM_PROCESSOR=aarch64',
    '-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc',
    '-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++',
    '-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu',
  ],
}

/**
 * Builds the core with its tests or fuzz targets, and returns the build folder.
 * @param {keyof typeof VARIANTS} variant
 */
export function buildCore(variant) {
  ensureSystemTools('compiler', 'make', 'cmake', variant === 'fuzz' ? 'libfuzzer' : 'googletest')
  if (variant === 'arm64') ensureSystemTools('arm64Compiler', 'qemu')
  cjsonSourceDirectory()
  const folder = join(root, `build/core-${variant}`)
  withLock(`core-${variant}`, () => {
    say(`Building the C core with CMake (${variant})`)
    if (!existsSync(join(folder, 'Makefile'))) {
      capture('cmake', ['-S', root, '-B', folder, '-G', 'Unix Makefiles', ...VARIANTS[variant]])
    }
    run('cmake', ['--build', folder, '--parallel', String(availableParallelism())], {
      stdio: ['ignore', 'ignore', 'inherit'],
    })
  })
  return folder
}

/** @param {string} folder As `buildCore` gave it. */
export function testCore(folder) {
  const options = ['--output-on-failure', '--no-tests=error', '--parallel', String(availableParallelism())]
  run('ctest', ['--test-dir', folder, ...options])
}
