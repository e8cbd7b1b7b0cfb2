// What an application pays for by importing or bundling the root entry.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const { peerDependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)))

test('the root entry reaches no store driver, compiler, OpenAPI parser, MCP SDK or framework', async () => {
  const { metafile } = await build({
    entryPoints: [fileURLToPath(import.meta.resolve('codemode-isolate'))],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  })
  const imports = Object.values(metafile.inputs).flatMap(({ imports }) => imports)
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
