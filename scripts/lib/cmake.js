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
}

/**
 * Builds the core with its tests or fuzz targets, and returns the build folder.
 * @param {keyof typeof VARIANTS} variant
 */
export function buildCore(variant) {
  ensureSystemTools('compiler', 'make', 'cmake', variant === 'fuzz' ? 'libfuzzer' : 'googletest')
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
