// Bundles TypeScript into scripts that travel as strings, for engines that have no module loader.
import { build } from 'esbuild'
import { recordBundled } from '../lib/notices.js'

/**
 * An ASCII script whose value is the default export of `entry`, and which defines no global.
 * @param {string} entry
 * @param {import('esbuild').BuildOptions} [options]
 * @returns {Promise<string>}
 */
export async function bundleScript(entry, options = {}) {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `import value from ${JSON.stringify(`./${entry}`)}; EXPORTED = value`,
      resolveDir: '.',
    },
    bundle: true,
    write: false,
    format: 'iife',
    target: 'es2022',
    minify: true,
    legalComments: 'none',
    logLevel: 'error',
    ...options,
    metafile: true,
  })
  recordBundled(Object.keys(metafile.inputs))
  // esbuild leaves other characters in regex literals, where an escape means the same.
  const code = (outputFiles?.[0]?.text ?? '').replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  return `(function(){"use strict";var EXPORTED;${code}return EXPORTED})()`
}
