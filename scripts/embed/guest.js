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
 * @param {string} name
 * @returns {Promise<[name: string, script: string]>}
 */
async function bundleModule(name) {
  const script = await bundleScript(`${MODULES}/${name}.ts`, BARE_ENGINE)
  return [name, `(function(kit){"use strict";var{${BUILTINS}}=kit.builtins;return ${script}(kit)})`]
}

/** These go into files of their own, since bundlers warn of a chunk past 500 kB. */
export const FILE_MODULES = ['compression', 'csv', 'decoder', 'digest', 'xml', 'yaml', 'zip']
export const WEB_MODULES = ['abort', 'base64', 'buffer', 'clone', 'streams', 'text', 'url']

/** @param {string[]} names */
export async function bundleModules(names) {
  return Object.fromEntries(await Promise.all(names.map(bundleModule)))
}

export default async function embedGuest() {
  const others = readdirSync(MODULES)
    .sort()
    .map((file) => basename(file, '.ts'))
    .filter((name) => !FILE_MODULES.includes(name) && !WEB_MODULES.includes(name))
  const [guestRuntime, guestModules] = await Promise.all([
    bundleScript('lib/realms/guest/runtime.ts'),
    bundleModules(others),
  ])
  return { guestRuntime, guestModules }
}
