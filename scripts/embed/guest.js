// The guest runtime, and the modules that it loads on first need, as scripts.
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { bundleScript } from './script.js'

const MODULES = 'lib/realms/guest/modules'

/** The libraries' builds for a browser or for Node count on globals that a guest does not have. */
const BARE_ENGINE = /** @type {import('esbuild').BuildOptions} */ ({
  platform: 'neutral',
  mainFields: ['module', 'main'],
  // Papa Parse's switch for leaving out Node's streams.
  define: { PAPA_BROWSER_CONTEXT: 'true' },
  external: ['stream'],
})

/** The keys of `builtins` in lib/realms/guest/kit.ts. */
const BUILTINS =
  'Array,ArrayBuffer,Error,JSON,Map,Number,Object,Promise,RangeError,Reflect,RegExp,Set,String,Symbol,TypeError,Uint8Array,WeakMap'

/**
 * A script whose value is a function of the kit. Inside it, builtins are what they were before the program ran.
 * @param {string} file
 * @returns {Promise<[name: string, script: string]>}
 */
async function bundleModule(file) {
  const script = await bundleScript(`${MODULES}/${file}`, BARE_ENGINE)
  return [
    basename(file, '.ts'),
    `(function(kit){"use strict";var{${BUILTINS}}=kit.builtins;return ${script}(kit)})`,
  ]
}

export default async function embedGuest() {
  const [guestRuntime, modules] = await Promise.all([
    bundleScript('lib/realms/guest/runtime.ts'),
    Promise.all(readdirSync(MODULES).sort().map(bundleModule)),
  ])
  return { guestRuntime, guestModules: Object.fromEntries(modules) }
}
