// Bun as its makers build it. conda-forge's 1.3.11 crashes when a worker is ended.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { installInto } from './dependencies.js'
import { withLock } from './lock.js'
import { cache, isOnPath, say } from './project.js'

const VERSION = '1.5.0'
/** The package `bun` needs an install script to pick this one. */
const PACKAGE = `@oven/bun-${process.platform}-${process.arch.replace('arm64', 'aarch64')}`

/** The one on the PATH, else npm's, installed into .cache/ on first use. */
export function bunBinary() {
  if (isOnPath('bun')) return 'bun'
  const prefix = join(cache, `bun-${VERSION}`)
  const path = join(prefix, 'node_modules', PACKAGE, 'bin/bun')
  withLock('npm', () => {
    if (existsSync(path)) return
    say(`Installing Bun ${VERSION} into .cache`)
    installInto(prefix, `${PACKAGE}@${VERSION}`)
  })
  return path
}
