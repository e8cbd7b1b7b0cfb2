// Compiles lib/ into dist/. Each scripts/embed/<name>.js that lib/embedded/ declares supplies the exports of
// dist/embedded/<name>.js.
import { build } from 'esbuild'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

/**
 * Atomic, so that a test that is running never loads half a file.
 * @param {string} path
 * @param {string} text
 */
function publish(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}.${process.pid}`, text)
  renameSync(`${path}.${process.pid}`, path)
}

async function compileModules() {
  const entryPoints = readdirSync('lib', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .map((file) => `lib/${file}`)
  const { outputFiles } = await build({ entryPoints, outdir: 'dist', outbase: 'lib', target: 'es2022', write: false })
  for (const file of outputFiles) publish(file.path, file.text)
}

/** @param {string} name */
async function embed(name) {
  const { default: makeExports } = await import(`./embed/${name}.js`)
  const lines = Object.entries(await makeExports()).map(
    ([key, value]) => `export const ${key} = ${JSON.stringify(value)}\n`,
  )
  publish(`dist/embedded/${name}.js`, lines.join(''))
}

const embedded = readdirSync('lib/embedded').map((file) => file.replace('.d.ts', ''))
for (const step of await Promise.allSettled([compileModules(), ...embedded.map(embed)])) {
  if (step.status === 'fulfilled') continue
  console.error(step.reason.message)
  process.exitCode = 1
}
