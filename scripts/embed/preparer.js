// Bundles lib/realms/prepare/ with its parser.
import { readFile } from 'node:fs/promises'
import { writeCodeCache } from '../lib/code-cache.js'
import { bundleScript } from './script.js'

/**
 * Changes to @babel/parser that leave what it parses alone.
 * @type {[RegExp, string][]}
 */
const PARSER_CHANGES = [
  // Lets the bundler drop Flow, JSX and the other dialects, which are a quarter of the parser.
  [/^const mixinPlugins = \{[^}]*\}/m, 'const mixinPlugins = { typescript }'],
  [/^(const (?:Flow|Jsx|Placeholder)Errors = )ParseErrorEnum`\w+`/gm, '$1/* @__PURE__ */ Object'],
  // As an ES module, since nothing is dropped from a CommonJS one.
  [/^Object\.defineProperty\(exports, '__esModule'[^)]*\);/m, ''],
  [/^exports\.(\w+) = \1;/gm, 'export { $1 };'],
  // Every `a < b` is first tried as type arguments, and each failed try would capture a stack that nobody reads.
  [/new SyntaxError\(\)/, 'Object.create(SyntaxError.prototype)'],
]

/** @type {import('esbuild').Plugin} */
export const leanParser = {
  name: 'lean-parser',
  setup(build) {
    build.onLoad({ filter: /@babel[\\/]parser[\\/]lib[\\/]index\.js$/ }, async ({ path }) => {
      let contents = await readFile(path, 'utf8')
      for (const [pattern, replacement] of PARSER_CHANGES) {
        if (contents.search(pattern) === -1) throw new Error(`${path} no longer matches ${pattern}`)
        contents = contents.replace(pattern, replacement)
      }
      return { contents }
    })
  },
}

/** @returns {Promise<{ preparer: string, preparerDigest: string }>} */
export default async function makePreparer() {
  const preparer = await bundleScript('lib/realms/prepare/index.ts', { plugins: [leanParser] })
  return { preparer, preparerDigest: writeCodeCache(preparer) }
}
