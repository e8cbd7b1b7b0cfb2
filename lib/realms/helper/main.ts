// A helper process. Its arguments are the addon's path and a run's memory limit in bytes. A first run waits for it to
// start, so it imports no module of Node's: importing `node:fs` alone takes a tenth of that time.
import type { Addon, EngineScripts } from '../../core/addon.js'
import { engineScripts } from '../../core/engine-scripts.js'
import { matchPattern } from '../../core/patterns.js'
import { preparerDigest } from '../../embedded/preparer.js'

/** There is one if this very Node has built the package. See scripts/lib/code-cache.js. */
function readCodeCache(): Uint8Array | undefined {
  const { readFileSync, statSync } = process.getBuiltinModule('node:fs')
  try {
    const name = `${preparerDigest}-${process.version}-${statSync(process.execPath).size}.v8cache`
    return readFileSync(`${import.meta.dirname}/../../embedded/${name}`)
  } catch {
    return undefined
  }
}

const [addonPath = '', memoryBytes] = process.argv.slice(2)
const addon = { exports: {} as Addon }
process.dlopen(addon, addonPath)

// The system's time zone is read on first use, from files that the helper will soon be unable to open.
new Date().getTimezoneOffset()
const scripts: EngineScripts = { ...engineScripts, preparerCache: readCodeCache() }
addon.exports.serve(scripts, Number(memoryBytes), matchPattern)
