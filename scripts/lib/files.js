import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { root } from './project.js'

/**
 * The files of a folder, sorted, as paths from the repository's root. A missing folder has none.
 * @param {string} folder
 * @param {RegExp} pattern
 * @param {{ recursive?: boolean }} [options]
 */
export function listFiles(folder, pattern, { recursive = false } = {}) {
  if (!existsSync(resolve(root, folder))) return []
  return readdirSync(resolve(root, folder), { recursive, encoding: 'utf8' })
    .map((file) => join(folder, file))
    .filter((file) => pattern.test(file))
    .sort()
}

/**
 * @param {string} path
 * @param {string | Uint8Array} content
 */
export function holds(path, content) {
  return existsSync(path) && readFileSync(path).equals(Buffer.from(content))
}

/**
 * Writes atomically, so that a running test never loads half a file, and only if the content differs.
 * @param {string} path
 * @param {string | Uint8Array} content
 */
export function publish(path, content) {
  if (holds(path, content)) return
  mkdirSync(dirname(path), { recursive: true })
  const mode = Buffer.from(content.slice(0, 2)).toString() === '#!' ? 0o755 : 0o644
  writeFileSync(`${path}.${process.pid}`, content, { mode })
  renameSync(`${path}.${process.pid}`, path)
}
