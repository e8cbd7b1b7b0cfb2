// What an application pays for by importing or bundling the root entry.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const { peerDependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)))

/** By path, each of our modules that a module of dist/ leads to. */
async function modulesOf(path) {
  const { metafile } = await build({
    entryPoints: [fileURLToPath(new URL(path, import.meta.resolve('codemode-isolate')))],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  })
  return metafile.inputs
}

const ofRoot = await modulesOf('index.js')

test('the root entry reaches no store driver, compiler, OpenAPI parser, MCP SDK or framework', () => {
  const imports = Object.values(ofRoot).flatMap(({ imports }) => imports)
  const packages = imports.filter(({ external }) => external).map(({ path }) => path)
  assert.ok(packages.includes('minisearch'))
  const unwanted = [
    ...Object.keys(peerDependencies),
    'node:sqlite',
    'typescript',
    'js-yaml',
    '@apidevtools',
    '@modelcontextprotocol',
  ]
  assert.deepEqual(
    packages.filter((path) => unwanted.some((name) => `${path}/`.startsWith(`${name}/`))),
    [],
  )
})

test('the helper imports only what the root entry does, as Turbopack copies its script but not its imports', async () => {
  const onlyInHelper = Object.keys(await modulesOf('realms/helper/main.js')).filter((path) => !ofRoot[path])
  assert.deepEqual(
    onlyInHelper.map((path) => path.split('dist/').pop()),
    ['realms/helper/main.js'],
  )
})
