// The first release's samples still print what they did.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { format } from 'node:util'
import { transformSync } from 'esbuild'
import { samples } from './samples.js'

Object.assign(process.env, {
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
})

// Inside the package, so that its name resolves.
const build = fileURLToPath(new URL('../../build', import.meta.url))
mkdirSync(build, { recursive: true })
const folder = mkdtempSync(join(build, 'samples-'))
after(() => rmSync(folder, { recursive: true }))

/** In this process where it can be, since the frameworks take seconds to load. */
async function outputOf(t, code) {
  const script = transformSync(code, { loader: 'ts' }).code
  const file = join(folder, `${t.name.replace(/\W/g, '-')}.js`)
  writeFileSync(file, script.replace('./examples/', '../../examples/'))
  if (code.includes('IsolatedVm'))
    return execFileSync(process.execPath, ['--no-node-snapshot', file], { encoding: 'utf8' }).trim()
  const log = t.mock.method(console, 'log', () => {})
  await import(pathToFileURL(file).href)
  return log.mock.calls.map((call) => format(...call.arguments)).join('\n')
}

test('all samples are found', () => assert.equal(samples.filter(({ prints }) => prints).length, 16))

for (const { name, code, prints } of samples)
  if (prints) test(name, async (t) => assert.match(await outputOf(t, code), prints))
