// What an application pays for by importing or bundling the root entry.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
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

test('it loads, and runs a program, with only 32 file descriptors', () => {
  const source = `import { createCodeMode } from 'codemode-isolate'
    console.log(await createCodeMode({ tools: {} }).tool.execute({ code: 'return 7' }).then((o) => o.result + ''))`
  const limited = 'ulimit -n 32; exec "$0" --input-type=module --eval "$1"'
  const options = { cwd: new URL('../..', import.meta.url), encoding: 'utf8' }
  assert.equal(execFileSync('sh', ['-c', limited, process.execPath, source], options), '7\n')
})

test('its classes keep their names in the joined files', async () => {
  const classes = Object.entries(await import('codemode-isolate')).filter(([name]) =>
    /^[A-Z][a-z]/.test(name),
  )
  assert.ok(classes.length > 0)
  for (const [name, value] of classes) assert.equal(value.name, name)
})
