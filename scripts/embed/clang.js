// Compiles C to WebAssembly, once for each state of the sources.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { gzipSync } from 'node:zlib'
import { holds, publish } from '../lib/files.js'
import { withLock } from '../lib/lock.js'
import { capture, root, SetupError } from '../lib/project.js'
import { ensureSystemTools, wasiSysroot } from '../lib/system-tools.js'

/**
 * For lib/core/wasm-bytes.ts.
 * @param {Buffer} wasm
 */
export const pack = (wasm) => gzipSync(wasm).toString('base64')

/**
 * If the sources do not compile, the build fails but goes on with the last module that did.
 * @param {string} name
 * @param {string[]} files Sources and headers.
 * @param {string[]} flags
 * @returns {Buffer}
 */
export function compileToWasm(name, files, flags) {
  const output = join(root, `build/${name}.wasm`)
  const stamp = `${output}.sha256`
  const hash = createHash('sha256').update(JSON.stringify([files, flags]))
  for (const file of files) hash.update(readFileSync(resolve(root, file)))
  const digest = hash.digest('hex')
  const isCurrent = () => existsSync(output) && holds(stamp, digest)

  function compile() {
    ensureSystemTools('wasm')
    const target = [
      '--target=wasm32-wasi',
      `--sysroot=${wasiSysroot()}`,
      '-std=c11',
      '-O2',
      '-Wl,--strip-all',
    ]
    mkdirSync(dirname(output), { recursive: true })
    const sources = files.filter((file) => file.endsWith('.c'))
    capture('clang', [...target, ...flags, ...sources, '-o', `${output}.new`])
    renameSync(`${output}.new`, output)
    publish(stamp, digest)
  }

  try {
    if (!isCurrent()) withLock(`${name}-wasm`, () => isCurrent() || compile())
  } catch (error) {
    if (!(error instanceof SetupError) || !existsSync(output)) throw error
    console.error(`${error.message}\nKeeping the last ${name}.wasm that compiled.`)
    process.exitCode = 1
  }
  return readFileSync(output)
}
