// Compiles every ```ts and ```js sample of the docs against the built types, and runs those not marked compile-only.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('../../..', import.meta.url))
const FENCE = /^( *)```(?:ts|typescript|js)( compile-only)?\n([^]*?)^\1```$/gm
const TELEMETRY_OFF = {
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
}

function samplesOf(page) {
  const text = readFileSync(join(root, page), 'utf8')
  return Array.from(text.matchAll(FENCE), ({ 2: compileOnly, 3: code, index }) => {
    const line = text.slice(0, index).split('\n').length
    // As if in the root, and padded, so that a line number is the page's.
    const file = join(root, `${page.replaceAll('/', '-')}-${line}.ts`)
    return { name: `${page}:${line}`, file, code: '\n'.repeat(line) + code, compileOnly }
  })
}

async function typeErrors(samples) {
  const { default: ts } = await import('typescript')
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowJs: true,
    resolveJsonModule: true,
    types: ['node'],
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
  }
  const sources = new Map(samples.map(({ file, code }) => [file, code]))
  const host = ts.createCompilerHost(options)
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors
  host.getCurrentDirectory = () => root
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file)
  const program = ts.createProgram(
    [
      ...sources.keys(),
      ...['inference', 'contexts'].map((name) => join(root, `test/system/docs/${name}.ts`)),
    ],
    options,
    host,
  )
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)
}

describe(
  'the samples in the docs',
  { skip: !process.versions.node.startsWith('24.') && 'runs on Node 24 only' },
  () => {
    const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
    const samples = pages.filter((page) => page.endsWith('.md')).flatMap(samplesOf)

    test('compile under tsc --strict', async () => {
      assert.ok(existsSync(join(root, 'dist/index.d.ts')), 'The types are not built. Run `npm run build`.')
      assert.notEqual(samples.length, 0)
      assert.equal(await typeErrors(samples), '')
    })

    for (const { name, code } of samples.filter((sample) => !sample.compileOnly)) {
      test(`${name} runs`, () => {
        const flags = ['--no-node-snapshot', '--input-type=module-typescript']
        const options = { cwd: root, timeout: 60_000, env: { ...process.env, ...TELEMETRY_OFF } }
        const { status, stdout, stderr } = spawnSync(process.execPath, flags, {
          ...options,
          input: code,
          encoding: 'utf8',
        })
        assert.equal(status, 0, stderr)
        // A failed run is an outcome, not an exit code.
        if (name.startsWith('docs/frameworks.md')) assert.match(stdout, /products/)
      })
    }
  },
)
