// Joins the modules of the root entry into a few files. Node 20 opens every module that it has found at once, which a low
// `ulimit -n` refuses, and any Node loads a few files faster. Each module keeps its path, as a file that re-exports its part.
// esbuild's `splitting` makes a chunk for each set of entries that share code: 27 for the root, which then loads slower.
import { build } from 'esbuild'
import { dirname, join, normalize, relative } from 'node:path'

export const JOINED_FOLDER = 'dist/joined'

const ROOT = 'dist/index.js'
/** These must not load more than they import, so what they share with the root gets files of its own. */
const SHARERS = { quickjs: 'dist/quickjs.js', helper: 'dist/realms/helper/main.js' }
/** It tells by its own path whether an application has bundled it. */
const STAYS_APART = 'dist/base/running-file.js'

/** @typedef {Map<string, string>} Files The text of each, by its path from the repository's root. */

/** @type {(from: string, to: string) => string} */
const specifier = (from, to) => relative(dirname(from), to).replace(/^(?!\.)/, './')

/** @type {(path: string, name: string) => string} */
const joinedName = (path, name) => `${path.slice('dist/'.length, -'.js'.length).replace(/\W/g, '_')}$${name}`

/**
 * Bundles `entryPoints` out of `files`. Any other import stays, as seen from the first of them.
 * @param {Files} files
 * @param {string[]} entryPoints
 * @param {import('esbuild').BuildOptions} options
 */
function bundle(files, entryPoints, options) {
  /** @param {import('esbuild').PluginBuild} plugin */
  function setup(plugin) {
    plugin.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
      if (kind === 'entry-point') return { path: normalize(path), namespace: 'dist' }
      if (!path.startsWith('.')) return { path, external: true }
      const target = join(dirname(importer), path)
      if (kind === 'import-statement' && files.has(target)) return { path: target, namespace: 'dist' }
      return { path: specifier(entryPoints[0], target), external: true }
    })
    plugin.onLoad({ filter: /./ }, ({ path }) => ({ contents: files.get(path) }))
  }
  const plugins = [{ name: 'dist', setup }]
  return build({
    ...options,
    entryPoints,
    plugins,
    bundle: true,
    format: 'esm',
    metafile: true,
    write: false,
  })
}

/** @param {Files} modules */
async function readGraph(modules) {
  const { metafile } = await bundle(modules, [...modules.keys()], {
    splitting: true,
    outdir: 'dist',
    outbase: 'dist',
  })
  /** @param {string} entry */
  function reachedFrom(entry) {
    const paths = new Set([entry])
    for (const path of paths)
      for (const next of metafile.inputs[`dist:${path}`].imports)
        if (!next.external) paths.add(next.path.slice('dist:'.length))
    return paths
  }
  const exportsOf = (/** @type {string} */ path) => metafile.outputs[path].exports
  return { reachedFrom, exportsOf }
}

/**
 * Gives the joined files, and the new text of each module that went into one.
 * @param {Files} modules
 * @returns {Promise<Files>}
 */
export async function joinModules(modules) {
  const { reachedFrom, exportsOf } = await readGraph(modules)
  const apart = reachedFrom(STAYS_APART)
  const sharers = Object.entries(SHARERS).map(([name, entry]) => ({ name, paths: reachedFrom(entry) }))
  const members = [...reachedFrom(ROOT)].filter((path) => !apart.has(path))
  /** @param {string} path */
  function homeOf(path) {
    const names = sharers.filter(({ paths }) => paths.has(path)).map(({ name }) => name)
    return `${JOINED_FOLDER}/${['root', ...names].join('-')}.js`
  }

  /** @type {Files} */
  const written = new Map()
  for (const path of members) {
    const names = exportsOf(path).map((name) => `${joinedName(path, name)} as ${name}`)
    written.set(path, `export { ${names.join(', ')} } from '${specifier(path, homeOf(path))}'\n`)
  }
  const reExports = [...written]
  /** @type {(path: string, own: [string, string][]) => Promise<void>} */
  async function write(path, own) {
    const { outputFiles } = await bundle(new Map([...reExports, ...own]), [path], { target: 'es2022' })
    written.set(path, outputFiles[0].text)
  }
  for (const home of new Set(members.map(homeOf))) {
    const own = [...modules].filter(([path]) => members.includes(path) && homeOf(path) === home)
    const lines = own.map(([path]) => {
      const names = exportsOf(path).map((name) => `${name} as ${joinedName(path, name)}`)
      return `export { ${names.join(', ')} } from '${specifier(home, path)}'\n`
    })
    await write(home, [...own, [home, lines.join('')]])
  }
  // It must import the joined files themselves, since Turbopack copies only what the root entry leads to.
  await write(SHARERS.helper, [[SHARERS.helper, modules.get(SHARERS.helper) ?? '']])
  return written
}
