// Compiles lib/ into dist/, without checking types. Each scripts/embed/<name>.js that lib/embedded/ declares
// supplies the exports of dist/embedded/<name>.js.
import { build } from 'esbuild'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { basename, relative } from 'node:path'
import { coreConstants } from './lib/core-constants.js'
import { readJson } from './lib/dependencies.js'
import { listFiles, publish } from './lib/files.js'
import { JOINED_FOLDER, joinModules } from './lib/joined-modules.js'
import { thirdPartyNotices } from './lib/notices.js'
import { root } from './lib/project.js'

process.chdir(root)

/** The isolate needs no WebAssembly, so `npm start` need not install a second compiler. */
const skipped = process.argv.includes('--without-wasm') ? ['wasm', 'quickjs'] : []

/**
 * @param {RegExp} sources
 * @param {string} extension
 */
async function compileModules(sources, extension) {
  const { outputFiles } = await build({
    entryPoints: listFiles('lib', sources, { recursive: true }),
    outExtension: { '.js': extension },
    outdir: 'dist',
    outbase: 'lib',
    target: 'es2022',
    supported: { 'import-attributes': true },
    write: false,
  })
  return new Map(outputFiles.map((file) => [relative(root, file.path), file.text]))
}

async function writeModules() {
  const modules = await compileModules(/(?<!\.d)\.ts$/, '.js')
  const joined = await joinModules(modules)
  const files = new Map([...modules, ...joined, ...(await compileModules(/\.cts$/, '.cjs'))])
  for (const [path, text] of files) publish(path, text)
  for (const path of listFiles(JOINED_FOLDER, /\.js$/)) if (!joined.has(path)) rmSync(path, { force: true })
}

/**
 * Stands in for an embedded module that was skipped, and says so to whoever imports it.
 * @param {string} name
 */
function placeholder(name) {
  const names = readFileSync(`lib/embedded/${name}.d.ts`, 'utf8').match(/(?<=^export const )\w+/gm)
  return `export let ${names}\nthrow new Error('The WebAssembly has not been built. Run: npm run build')\n`
}

/** @param {string} name */
async function embed(name) {
  if (skipped.includes(name)) return publish(`dist/embedded/${name}.js`, placeholder(name))
  const { default: makeExports } = await import(`./embed/${name}.js`)
  const made = await makeExports()
  if (typeof made === 'string') return publish(`dist/embedded/${name}.js`, made)
  const lines = Object.entries(made).map(([key, value]) => `export const ${key} = ${JSON.stringify(value)}\n`)
  publish(`dist/embedded/${name}.js`, lines.join(''))
}

/** Node can `require()` an ES module, but TypeScript's `node16` mode refuses to. Both share one instance. */
function writeCommonJsEntries() {
  for (const entry of Object.values(readJson('package.json').exports)) {
    if (!entry.require) continue
    const module = `./${basename(entry.default)}`
    publish(entry.require.default, `module.exports = require('${module}')\n`)
    publish(
      entry.require.types,
      `// @ts-ignore: Node can require this ES module.\nexport * from '${module}'\n`,
    )
  }
}

/** Otherwise a module that was deleted from lib/ would go on working, and be packed. */
function removeOrphans() {
  for (const file of listFiles('dist', /\.(js|d\.ts)$/, { recursive: true })) {
    if (file.startsWith(`${JOINED_FOLDER}/`)) continue
    const source = file.replace(/^dist/, 'lib').replace(/\.(js|d\.ts)$/, '')
    if (!existsSync(`${source}.ts`) && !existsSync(`${source}.d.ts`)) rmSync(file, { force: true })
  }
}

publish('lib/core/constants.ts', coreConstants())
removeOrphans()
writeCommonJsEntries()
const embedded = listFiles('lib/embedded', /\.d\.ts$/).map((file) => basename(file, '.d.ts'))
for (const step of await Promise.allSettled([writeModules(), ...embedded.map(embed)])) {
  if (step.status === 'fulfilled') continue
  console.error(step.reason.message)
  process.exitCode = 1
}
if (!process.exitCode) publish('THIRD-PARTY-NOTICES.txt', thirdPartyNotices())
