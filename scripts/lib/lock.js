import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { cache, say } from './project.js'

const POLL_MS = 100

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code

/**
 * A symbolic link makes the lock and names its holder in one atomic step.
 * @param {string} path
 */
function tryLock(path) {
  try {
    symlinkSync(String(process.pid), path)
    return true
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
  try {
    process.kill(Number(readlinkSync(path)), 0)
  } catch (error) {
    // The holder was killed before it could unlock.
    if (codeOf(error) === 'ESRCH') rmSync(path, { force: true })
  }
  return false
}

/**
 * Runs `work` while no other process holds the lock of this name.
 * @template T
 * @param {string} name
 * @param {() => T} work
 * @returns {T}
 */
export function withLock(name, work) {
  mkdirSync(cache, { recursive: true })
  const path = join(cache, `${name}.lock`)
  for (let attempt = 0; !tryLock(path); attempt++) {
    if (attempt === 10) say(`Waiting for another build, which holds ${path}`)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS)
  }
  try {
    return work()
  } finally {
    rmSync(path, { force: true })
  }
}
