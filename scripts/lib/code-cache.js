// Has V8 compile the preparer ahead of time, which saves a helper's first run about 25 ms.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { listFiles, publish } from './files.js'

const FOLDER = 'dist/embedded'

/** V8 compiles a function when it is first called, so the cache holds what a usual program needs. */
const COMPILE = `
  const [source, program] = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
  const script = new (require('node:vm').Script)(source)
  script.runInThisContext()(program)
  process.stdout.write(script.createCachedData())`

/**
 * V8 checks neither the source's text nor which build of Node made a cache, so the file's name has both.
 * lib/realms/helper/main.ts looks for it by that name.
 * @param {string} preparer
 * @returns {string} The part of the name that stands for the source.
 */
export function writeCodeCache(preparer) {
  const digest = createHash('sha256').update(preparer).digest('hex').slice(0, 16)
  const path = `${FOLDER}/${digest}-${process.version}-${statSync(process.execPath).size}.v8cache`
  if (!existsSync(path)) {
    const input = JSON.stringify([preparer, readFileSync('examples/shop/program.ts', 'utf8')])
    // With a helper's flags, or V8 would refuse it there.
    const env = { ...process.env, NODE_OPTIONS: '' }
    publish(
      path,
      execFileSync(process.execPath, ['--no-node-snapshot', '--eval', COMPILE], {
        input,
        env,
        maxBuffer: Infinity,
      }),
    )
  }
  for (const other of listFiles(FOLDER, /\.v8cache$/))
    if (!other.includes(digest)) rmSync(other, { force: true })
  return digest
}
